#pragma once

#include <string>

#include "report/explain/first_difference.h"

namespace fossilstat::rendering {

// The diffs of the listings that both runs have of a shader, as JSON for script/listings.js; empty when there are none.
// Unchanged lines further than `context` from any change are left out.
//
// Each listing has a "name". Unless it is the same in both runs, it also has:
//   "lines"       a unified diff of the whole text, in which a line that is left out is just "~"
//   "renumbered"  the diff that ignores numbering, as counts of lines: kept, removed, added, kept ...
std::string pack_diff(const Both<Listings>& listings, size_t context);

}  // namespace fossilstat::rendering
