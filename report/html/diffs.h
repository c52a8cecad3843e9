#pragma once

#include <set>
#include <unordered_map>

#include "report/html/parts.h"

namespace fossilstat::rendering {

// A JSON array of what pack_diff gives, as zlib and then base64. The page opens one when it needs a diff from it.
struct DiffBundle {
  uint32_t first = 0;  // the number of its first diff
  std::string text;
};

struct PageDiffs {
  std::vector<DiffBundle> bundles;
  std::unordered_map<const Shader*, uint32_t> numbers;  // shaders with equal listings share one
  std::set<std::string> problems;                       // why some listings are missing
  size_t bytes = 0;
};

// The diffs of as many of `shaders` as fit in `budget` bytes, from the first on. The first get every listing, and the
// rest their assembly.
PageDiffs collect_diffs(const Comparison& comparison, const ShaderList& shaders, const ListingSource& source,
                        size_t budget);

// `source`, but it is not asked twice for the assembly of one shader.
ListingSource remembering_assembly(ListingSource source);

}  // namespace fossilstat::rendering
