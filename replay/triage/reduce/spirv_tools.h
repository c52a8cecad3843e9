#pragma once

#include <functional>
#include <optional>
#include <string>

#include "replay/triage/reduce/spirv_edits.h"

// The programs of SPIRV-Tools. They are not linked in, so that their own crashes cost one step of a reduction, and so
// that a user can put newer ones first in $PATH.
namespace fossilstat::reducing {

// Throws Error, saying what to install, when one of them cannot be run.
void expect_spirv_tools();

// The rules of spirv-val that a module keeps. Captures do not all keep Vulkan's, and newer ones may be beyond it.
enum class Validity : uint8_t { Vulkan, Core, None };
Validity validity_of(const Words& code);
bool is_valid(const Words& code, Validity rules);

// What spirv-opt makes of it with these options, unless that fails.
std::optional<Words> optimised(const Words& code, std::vector<std::string> options);

// Runs spirv-reduce to its end. It goes on from each candidate for which `accept` says true.
void run_spirv_reduce(const Words& code, const std::function<bool(const Words&)>& accept);

}  // namespace fossilstat::reducing
