#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace fossilstat::builtin {

struct Unit;

struct Pass {
  std::string_view name;  // a pass that runs twice has two rows of one name
  std::string_view summary;
  bool optional = false;  // leaving it out costs only quality
  std::function<void(Unit&)> run;
};

// The table that order, dumps, validation, timing and --disable all follow.
std::span<const Pass> all_passes();

// These throw Error for a name that is no pass's, and the second also for a pass that code cannot be made without.
void check_pass_name(std::string_view name);
void check_disabled_passes(std::span<const std::string> names);

}  // namespace fossilstat::builtin
