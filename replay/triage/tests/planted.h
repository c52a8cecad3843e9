#pragma once

#include <fmt/core.h>

#include "core/error.h"
#include "core/tests/support.h"
#include "core/text.h"

namespace fossilstat {

inline Path driver_worker() { return build_folder() / "replay/triage/tests/driver-worker"; }

// `variant` is "lines" or "stripped".
inline Path crashing_driver(std::string_view variant = "lines") {
  return build_folder() / fmt::format("replay/triage/tests/libcrashing-{}.so", variant);
}

// "crashing_driver.cpp:12", for the line that ends in this comment.
inline std::string planted_line(std::string_view comment) {
  const std::string source = read_file(source_folder() / "replay/triage/tests/crashing_driver.cpp");
  const std::vector<std::string_view> lines = split(source, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].ends_with(fmt::format("// {}", comment))) return fmt::format("crashing_driver.cpp:{}", i + 1);
  }
  throw Error("no line is marked '{}'", comment);
}

}  // namespace fossilstat
