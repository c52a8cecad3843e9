#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/file.h"
#include "core/run_info.h"
#include "db/results/store.h"

namespace fossilstat {

struct ReplayLimits {
  unsigned jobs = 0;             // 0 for one worker per core that we may use
  double timeout_seconds = 120;  // for one pipeline
  uint64_t memory_bytes = 0;     // for one worker; 0 for its share of the memory that we may use
};

// A pipeline that a run may leave out.
struct Candidate {
  PipelineKey key;
  uint64_t size = 0;  // of its shaders, in bytes
};

// Which of the candidates to replay.
using Selector = std::function<std::vector<bool>(std::span<const Candidate>)>;

// Follows a replay's outcomes as they come.
class Watcher {
 public:
  virtual ~Watcher() = default;
  virtual bool goes_first(const PipelineKey& key) const = 0;
  // False stops the replay, and what is done so far becomes a partial run.
  virtual bool goes_on_after(const PipelineKey& key, const Outcome& outcome) = 0;
  // For the progress bar.
  virtual std::string status() const = 0;
};

// A fact of a run whose compiler was built by [build]: its git tree, and a digest of how.
inline constexpr const char* source_fact = "where source";

struct ReplayRequest {
  std::string name;
  std::vector<Path> corpus;  // archives, or folders of them
  CompilerSettings settings;
  RunTags tags;
  ReplayLimits limits;
  Shard shard;
  // When set, only the pipelines that it accepts are replayed, and the run is marked as partial.
  Selector select;
  Watcher* watcher = nullptr;
  Facts kept_compiler;  // when there are any, the compiler is the copy of the one that had these facts
  Facts places;         // more facts for the run, of the kind that never tells compilers apart
  bool use_cache = true;
  bool keep_assembly = false;
  bool replace = false;        // a run of this name with another compiler or corpus
  double verify_percent = 0;   // how many of the results to compile again and compare
  bool verbose = false;        // pass on what the compiler prints
  bool quiet = false;          // no progress bar
  bool warn_of_corpus = true;  // print the damage found in its files
};

struct ReplaySummary {
  RunInfo run;
  uint64_t compiled_now = 0;  // pipelines that went to a worker
  uint64_t reused = 0;
  bool stopped = false;  // by the watcher
  uint64_t verified = 0;
  std::vector<PipelineKey> unstable;          // verified, with another result
  std::vector<StoredPipeline> failures;       // every pipeline that did not compile
  std::map<std::string, Path> archive_paths;  // by name
  std::string passed_over;                    // see Plan
  double seconds = 0;
};

// Replays the corpus into the store as a finished run. Each result is stored as it comes, so that the same request
// resumes after an interruption. Throws Error when the job cannot be done at all, and Interrupted after Ctrl-C.
ReplaySummary replay(Store& store, const ReplayRequest& request);

// Counts by outcome, the commonest reasons, and for each crash the command that extracts its pipeline.
std::string describe(const ReplaySummary& summary);

struct ListingRequest {
  std::span<const PipelineKey> keys;
  Detail detail = Detail::Assembly;
  unsigned jobs = 0;  // as in ReplayLimits
  bool quiet = true;  // no progress bar
};
using PipelineListings = std::vector<Listings>;  // by shader
// `place` is in the request's keys. A pipeline with a `problem` has no listings.
using ListingSink = std::function<void(size_t place, PipelineListings listings, const std::string& problem)>;

// Gives `sink` each pipeline's listings, in any order: the stored ones, or else compiled now by the run's very compiler
// from the same capture. When one of those is out of reach, throws an Error that says what to run.
void for_listings(const Store& store, const RunInfo& run, const ListingRequest& request, const ListingSink& sink);

}  // namespace fossilstat
