#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "compiler/builtin/pass_row.h"

namespace fossilstat::builtin {

struct Unit;

using Pass = PassRow<std::function<void(Unit&)>>;

// The table that order, dumps, validation, timing and --disable all follow.
std::span<const Pass> all_passes();

// In the order they run, and each name once.
std::vector<std::string> pass_names(bool only_optional = false);

// For each of all_passes(): its name, with "-2" and so on where it runs again.
std::vector<std::string> pass_listing_names();

// These throw Error for a name that is no pass's, and the second also for a pass that code cannot be made without.
void check_pass_name(std::string_view name);
void check_disabled_passes(std::span<const std::string> names);

}  // namespace fossilstat::builtin
