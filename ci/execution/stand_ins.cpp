#include "ci/execution/stand_ins.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/digest.h"

namespace fossilstat::ci {
namespace {

// Nothing for a shader that can be no repeat.
std::optional<Digest> likeness_of(const Comparison& comparison, const Shader& shader) {
  constexpr std::string_view without_workgroups[] = {"vs", "tcs", "tes", "gs", "fs", "vs_tcs", "vs_gs", "tes_gs"};
  if (std::ranges::count(without_workgroups, comparison.stages[shader.stage]) == 0) return std::nullopt;
  Digester digester;
  digester.add(shader.stage);
  bool has_code_hash = false;
  for (const Side side : both_sides) digester.add(comparison.runs[side]->shaders[shader.row[side]].subgroup_size);
  for (const Compared& statistic : comparison.paired) {
    if (statistic.info.direction == Direction::Identifier) continue;
    has_code_hash |= statistic.info.direction == Direction::Hash && statistic.change(shader).has_value();
    for (const Side side : both_sides) {
      const Column& column = *statistic.column[side];
      digester.add(column.has(shader.row[side]) ? column.bits(shader.row[side]) : UINT64_MAX);
    }
  }
  return has_code_hash ? std::optional(digester.finish()) : std::nullopt;
}

}  // namespace

std::vector<size_t> stand_ins(const Comparison& comparison, std::span<const Shader* const> shaders) {
  const auto pipeline_of = [&](size_t place) {
    return comparison.runs.after->shaders[shaders[place]->row.after].pipeline;
  };
  std::vector<size_t> places(shaders.size());
  std::unordered_map<Digest, size_t, DigestHash> firsts;
  for (size_t begin = 0, end = 0; begin < shaders.size(); begin = end) {
    bool has_news = false;
    for (; end < shaders.size() && pipeline_of(end) == pipeline_of(begin); ++end) {
      const std::optional<Digest> likeness = likeness_of(comparison, *shaders[end]);
      places[end] = likeness ? firsts.try_emplace(*likeness, end).first->second : end;
      has_news |= places[end] == end;
    }
    // It is compiled anyway.
    if (has_news) std::iota(places.begin() + begin, places.begin() + end, begin);
  }
  return places;
}

}  // namespace fossilstat::ci
