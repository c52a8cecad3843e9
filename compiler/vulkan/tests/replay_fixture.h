#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "compiler/vulkan/driver_files.h"
#include "core/tests/support.h"
#include "core/text.h"

namespace fossilstat::vulkan {

// By "archive,type,pipeline,executable": the other cells of each such row of a CSV, as "column=value" lines. Left out
// are the durations and the driver's pipeline hash, which vary.
using Rows = std::map<std::string, std::string>;

// From the corpus root "fossils" on.
inline std::string row_key(const std::vector<std::string_view>& cells) {
  const size_t root = cells.at(0).rfind("fossils/");
  return fmt::format("{},{},{},{}", cells[0].substr(root == std::string::npos ? 0 : root + 8), cells.at(1), cells.at(2),
                     cells.at(6));
}

inline Rows rows_of(std::string_view csv) {
  Rows rows;
  std::vector<std::string_view> header;
  for (const std::string_view line : split(trim(csv), '\n')) {
    const auto cells = split(line, ',');
    if (cells.at(0) == "Database") {
      header = cells;
      continue;
    }
    std::string& row = rows[row_key(cells)];
    for (size_t column = 7; column < cells.size(); ++column) {
      if (header.at(column) == "Driver pipeline hash" || cells[column].empty()) continue;
      row += fmt::format("{}={}\n", header[column], cells[column]);
    }
  }
  return rows;
}

// Runs the program with the installed RADV.
class WithRadv : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  void SetUp() override {
    ASSERT_FALSE(system_manifests("radeon_", current_environment()).empty()) << "RADV is not installed";
  }

  CommandResult fossilstat(const Words& arguments) const { return run_fossilstat(folder.path(), arguments, exported); }

  CommandResult run(const std::string& name, const Words& more, const std::string& compiler = "radv") const {
    Words arguments = {"run", name, "--force", "--compiler", compiler};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return fossilstat(arguments);
  }

  // Expects no pipeline to fail, crash or hang.
  Rows replay(const std::string& name, const Words& more) const {
    const CommandResult result = run(name, more);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    return rows_of(fossilstat({"export", name}).out);
  }

  static std::string sample(const std::string& theme) { return build_folder() / "samples" / (theme + ".foz"); }

  TemporaryFolder folder;
  Environment exported;
};

}  // namespace fossilstat::vulkan
