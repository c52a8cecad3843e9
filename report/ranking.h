#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "report/comparison.h"

namespace fossilstat {

// Each list here holds at most `limit` shaders, and ties stay in the comparison's order.

enum class Verdict : uint8_t { Helped, Hurt };
enum class RankBy : uint8_t {
  Relative,       // the larger value over the smaller
  Absolute,       // the difference
  SmallRelative,  // Relative, divided by the shader's size
};

struct RankedChange {
  const Shader* shader = nullptr;
  Change change;
};

// The largest change first. Of equal relative changes, such as all those from 0, the larger difference comes first.
std::vector<RankedChange> rank_changes(const Comparison& comparison, const Compared& statistic, Verdict verdict,
                                       RankBy order, size_t limit);

struct RankedValue {
  const Shader* shader = nullptr;
  Number value;
};

// The shaders of the first run with the worst, or the best, values.
std::vector<RankedValue> rank_values(const Comparison& comparison, const Compared& statistic, bool worst, size_t limit);

// The smallest first.
std::vector<const Shader*> smallest_affected(const Comparison& comparison, size_t limit);

// Instructions if they changed, or else the first statistic that did, or else null.
const Compared* leading_statistic(const Comparison& comparison);

// Whether any shader has a number for some statistic in both runs.
bool has_numbers(const Comparison& comparison);

// The shaders, in either run, that `name` stands for: a shader's or pipeline's name as reports print it, or the start
// of a pipeline hash, with or without application and stage. They all belong to one pipeline, which several
// archives may hold. Throws Error when there is none, or lists the candidates when there are several pipelines.
std::vector<const Shader*> find_shaders(const Comparison& comparison, std::string_view name);

}  // namespace fossilstat
