#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace fossilstat {

struct ScheduledTask {
  size_t id = 0;
  double cost = 0;
  uint32_t archive = 0;
  uint32_t anchor = 0;  // tasks of one archive with one anchor share a library
  bool urgent = false;  // these go before all others
};

// Decides which worker compiles what, and when.
//
// A worker pays for each device and library that it has to make, so it stays with one archive for as long as it
// can. The largest archives and the longest pipelines go first, which leaves only short ones for the end. A worker
// that finds no fresh archive takes half of what the busiest one has left.
class Schedule {
 public:
  Schedule(std::vector<ScheduledTask> tasks, size_t seats);

  // As PoolWork::next.
  std::optional<ScheduledTask> next(size_t seat, bool ahead);
  double total_cost() const { return cost_before_.back(); }

 private:
  struct Range {
    size_t begin = 0;
    size_t end = 0;
  };

  double cost_of(const Range& range) const { return cost_before_[range.end] - cost_before_[range.begin]; }
  Range fresh_archive();
  Range steal();

  std::vector<ScheduledTask> tasks_;
  std::vector<double> cost_before_;
  size_t first_fresh_ = 0;
  std::vector<Range> ranges_;      // by seat
  std::vector<double> last_cost_;  // by seat
};

}  // namespace fossilstat
