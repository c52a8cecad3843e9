#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/tests/support.h"

namespace fossilstat {

// Runs the program in a folder that holds a copy of tests/data.
class ReportCommands : public ::testing::Test {
 protected:
  using Words = std::vector<std::string>;

  ReportCommands() { std::filesystem::copy(source_folder() / "cli/reports/tests/data", folder_.path()); }

  CommandResult call(const Words& words) const {
    return run_fossilstat(folder_.path(), words, {{"FOSSILSTAT_CATALOGUE", ""}});
  }
  // What a command prints, which must succeed.
  std::string output(const Words& words) const {
    const CommandResult result = call(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }
  // The message of a command that must be refused.
  std::string refusal(const Words& words) const {
    const CommandResult result = call(words);
    EXPECT_EQ(result.status, 2) << result.out;
    return result.err;
  }
  std::string file(const Path& name) const { return read_file(folder_ / name); }

  TemporaryFolder folder_;
};

}  // namespace fossilstat
