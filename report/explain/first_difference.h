#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/outcome.h"
#include "report/assembly_diff.h"

namespace fossilstat {

struct FirstDifference {
  std::string listing;  // empty when none differs
  // It is the assembly, and differs only in its numbering or comments.
  bool is_numbering = false;
  bool was_chosen = false;            // by the user, so an earlier one may differ too
  std::vector<std::string> same;      // the listings before it
  std::vector<std::string> unpaired;  // those before it that only one run has, and that could not be compared
  std::vector<DiffLine> lines;        // see renumbered_diff; with is_numbering, as the listings have them
};

// Walks a shader's listings in order. A listing that only one side has, such as that of a new pass, is compared with
// the one before it, if they are in the same language.
FirstDifference first_difference(const Both<Listings>& listings);

}  // namespace fossilstat
