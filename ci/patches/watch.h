#pragma once

#include <map>
#include <optional>
#include <set>

#include "replay/replay.h"
#include "report/comparison.h"

namespace fossilstat::ci {

// When to stop a replay for its failures. Those that the run before it had too do not count.
struct FailureLimit {
  std::optional<uint64_t> most;  // --max-failures; 0 for no limit
  bool if_all_break = false;     // without that, stop when most pipelines fail
};

// Holds a replay against the run before it, while it goes on.
class Watch : public Watcher {
 public:
  explicit Watch(FailureLimit limit) : limit_(limit) {}
  Watch(SharedRun before, FailureLimit limit, std::set<PipelineKey> first, const Catalogue& catalogue);

  bool goes_first(const PipelineKey& key) const override { return first_.contains(key); }
  bool goes_on_after(const PipelineKey& key, const Outcome& outcome) override;
  // "so far 37 of 812 shaders: Instrs -0.42%, VGPRs +0.10%"
  std::string status() const override;

 private:
  struct Tally {
    StatisticInfo info;
    Change total;
  };

  void add(const ShaderStats& before, const ShaderStats& after);

  SharedRun before_;
  FailureLimit limit_;
  std::set<PipelineKey> first_;
  std::map<std::pair<std::string_view, uint64_t>, size_t> rows_;  // of before_'s pipelines
  std::map<std::string, Tally> tallies_;                          // by reported name
  uint64_t shaders_ = 0;
  uint64_t affected_ = 0;
  uint64_t failures_ = 0;
  int64_t breakage_ = 0;  // new failures, less pipelines that still compile
};

}  // namespace fossilstat::ci
