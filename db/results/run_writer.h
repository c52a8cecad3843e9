#pragma once

#include <span>

#include "db/results/members.h"
#include "db/results/store.h"

namespace fossilstat {

// A pipeline that a run is to have an outcome for.
struct PlannedPipeline {
  uint64_t hash = 0;
  Digest input;          // zero when it is too damaged to have one
  uint32_t archive = 0;  // an index into the plan's archives
  PipelineType type = PipelineType::Graphics;
};

// Stores a replay as it goes. Until finish() the run is marked unfinished, and whatever has been flushed survives
// the death of this process.
//
// The store has no cache apart from its runs: a result is reused when a run of the same build has it for the same
// input, and all that run's dependencies still hold. A nightly with a new compiler thus adds no keys, and removing a
// run leaves nothing behind.
class RunWriter {
 public:
  struct Options {
    bool use_cache = true;         // without it, only an unfinished run of the same name is drawn on
    bool prefer_listings = false;  // of two results for one input, take the one that has them
    bool replace = false;
  };

  // Starts the run with every result that can be reused. succession.h says what becomes of a run of the same name.
  // The spans must outlive the writer.
  RunWriter(Store& store, RunInfo info, std::span<const std::string> archives,
            std::span<const PlannedPipeline> pipelines, Options options);
  RunWriter(const RunWriter&) = delete;
  RunWriter& operator=(const RunWriter&) = delete;

  bool has(size_t pipeline) const { return members_[pipeline].result != 0; }
  // How long each pipeline took in the latest finished run with a like compiler, or 0.
  std::vector<uint64_t> past_durations();

  // Takes the settings, compiler and identity of `run`. They are stored no later than the outcomes recorded after them.
  void revise(const RunInfo& run);
  void record(size_t pipeline, Outcome outcome);
  // The compiled pipelines whose results have none.
  std::vector<size_t> lacking_listings();
  // For one of those.
  Outcome outcome(size_t pipeline);
  // Adds the listings of `listed` to that outcome.
  void add_listings(size_t pipeline, Outcome listed);
  size_t unflushed_bytes() const { return pending_bytes_; }
  void flush();
  // Makes it a partial run of the pipelines that have an outcome. Call finish() next.
  void end_here();
  RunInfo finish();

 private:
  StoredPipeline stored_form(size_t pipeline, Outcome outcome) const;
  std::vector<size_t> by_input() const;
  void reuse(const std::vector<int64_t>& runs, bool need_listings);
  void check_still_ours();

  Database& database_;
  RunRecord record_;
  std::span<const std::string> archives_;
  std::span<const PlannedPipeline> pipelines_;
  std::vector<Member> members_;  // by pipeline
  bool replace_;
  std::vector<std::pair<size_t, Outcome>> pending_;
  size_t pending_bytes_ = 0;
};

// The facts of the stored runs whose build is that of `identity`, newest first, and once for runs that are alike.
std::vector<Facts> facts_of_build(const Store& store, const std::string& identity);

}  // namespace fossilstat
