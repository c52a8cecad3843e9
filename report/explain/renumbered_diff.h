#pragma once

#include <string_view>
#include <vector>

#include "report/assembly_diff.h"
#include "report/explain/syntax.h"

namespace fossilstat::explaining {

// The diff of two listings in which other numbers for the same values, registers and labels are no difference, while
// reading another value is one. The lines after are given the numbers from before, and a name that has no counterpart
// keeps its own with a prime: "%7'". Comments, hashes and empty lines are left out.
std::vector<DiffLine> renumbered_diff(std::string_view before, std::string_view after, Naming naming);

}  // namespace fossilstat::explaining
