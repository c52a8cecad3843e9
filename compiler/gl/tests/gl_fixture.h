#pragma once

#include <gtest/gtest.h>

#include <set>

#include "core/tests/support.h"
#include "core/text.h"

namespace fossilstat::gl {

using LogLines = std::multiset<std::string>;

inline LogLines lines_of_log(std::string_view log) {
  LogLines lines;
  for (const std::string_view line : split(log, '\n')) {
    if (line.find(" - ") != std::string_view::npos) lines.emplace(line);
  }
  return lines;
}

// Runs the program with the installed Mesa.
class WithGl : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  CommandResult fossilstat(const Words& arguments) const { return run_fossilstat(folder.path(), arguments); }

  CommandResult run(const std::string& name, const Words& more, const std::string& compiler = "softpipe") const {
    Words arguments = {"run", name, "--compiler", compiler};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return fossilstat(arguments);
  }

  // Expects no program to fail, crash or hang.
  LogLines log_of(const std::string& name, const Words& more, const std::string& compiler = "softpipe") const {
    const CommandResult result = run(name, more, compiler);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    return lines_of_log(fossilstat({"export", name}).out);
  }

  const std::string samples = source_folder() / "samples/gl";
  TemporaryFolder folder;
};

}  // namespace fossilstat::gl
