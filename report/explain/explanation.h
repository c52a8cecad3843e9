#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/explain/first_difference.h"
#include "report/explain/groups.h"

namespace fossilstat {

// `index` is among the shaders asked for. With a `problem` there are no listings.
using ShaderListingSink = std::function<void(size_t index, Listings listings, const std::string& problem)>;
// Gives the sink, in any order, the listings of each of these shaders that one run has. Throws Error when the run has
// none at all to give.
using ListingSource =
    std::function<void(const Comparison&, std::span<const Shader* const>, Side, Detail, const ShaderListingSink&)>;

// Affected shaders that changed in one way.
struct ExplainedGroup {
  explaining::ChangeKind kind = explaining::ChangeKind::Other;
  std::string title;
  std::vector<const Shader*> shaders;           // in the comparison's order
  std::vector<Change> totals;                   // by Comparison::statistics
  std::vector<explaining::MnemonicChange> mix;  // the largest change first
  const Shader* example = nullptr;
  Both<uint32_t> example_instructions;
  FirstDifference difference;  // of the example
};

struct Explanation {
  std::vector<ExplainedGroup> groups;  // each affected shader is in exactly one
  std::vector<std::string> problems;   // why some shaders' listings are missing; each once
};

// Holds a summary of each affected shader, and all the listings of the examples only. There are at most `limit` groups,
// and one more for what they leave.
Explanation explain(const Comparison& comparison, const ListingSource& source, size_t limit);
// The same for only some of the affected shaders, which are in the comparison's order.
Explanation explain(const Comparison& comparison, std::span<const Shader* const> affected, const ListingSource& source,
                    size_t limit);

// The first difference of each of these shaders. Throws Error when one's listings cannot be had.
std::vector<FirstDifference> first_differences(const Comparison& comparison, std::span<const Shader* const> shaders,
                                               const ListingSource& source, std::string_view only_listing = {});

// The text of one listing of each shader, empty for those that the run lacks. Throws Error, naming the listings that
// there are, when one has none of that name.
std::vector<std::string> listing_texts(const Comparison& comparison, std::span<const Shader* const> shaders, Side side,
                                       const ListingSource& source, std::string_view name);

}  // namespace fossilstat
