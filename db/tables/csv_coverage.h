#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/run_info.h"

namespace fossilstat {

// The line above the header of a run that is not whole, and otherwise nothing. Fossilize's CSV has no place for the
// fact. report-fossil.py ignores a column that it does not know, but stops at a first line that is no header.
std::string coverage_line(const RunInfo& run);

// Gathers those lines from all the files of a run.
class Coverage {
 public:
  // Returns whether it is such a line, as written or as a spreadsheet saves it.
  bool take(std::string_view line);
  // All the shards of a corpus together are whole, and some of them are a selection.
  void describe(RunInfo& run) const;

 private:
  std::vector<Shard> shards_;
  bool partial_ = false;
};

}  // namespace fossilstat
