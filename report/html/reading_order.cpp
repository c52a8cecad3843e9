#include <algorithm>
#include <array>
#include <utility>

#include "report/html/parts.h"
#include "report/ranking.h"
#include "report/render/text.h"

namespace fossilstat::rendering {
namespace {

// A way to sort the table. The lists take turns, and one with a stride of 4 gets a quarter as many as one with 1.
struct ReadingList {
  Verdict verdict;
  RankBy order;
  size_t stride;
  size_t length;
};

constexpr auto reading_lists = std::to_array<ReadingList>({
    {Verdict::Hurt, RankBy::Relative, 1, SIZE_MAX},
    {Verdict::Helped, RankBy::Relative, 2, SIZE_MAX},
    {Verdict::Hurt, RankBy::Absolute, 4, 200},
    {Verdict::Helped, RankBy::Absolute, 8, 200},
});

}  // namespace

ShaderList reading_order(const Comparison& comparison, const ShaderList& first) {
  constexpr size_t code_only_stride = 4;
  std::vector<size_t> turns(comparison.shaders.size(), SIZE_MAX);
  const auto turn_of = [&](const Shader* shader) -> size_t& { return turns[shader - comparison.shaders.data()]; };
  for (const size_t index : changed_statistics(comparison)) {
    for (const auto& [verdict, order, stride, length] : reading_lists) {
      size_t turn = 0;
      for (const RankedChange& each : rank_changes(comparison, comparison.statistics[index], verdict, order, length))
        turn_of(each.shader) = std::min(turn_of(each.shader), turn += stride);
    }
  }
  ShaderList order;
  size_t turn = 0;
  for (const Shader& shader : comparison.shaders) {
    if (!shader.affected) continue;
    if (turn_of(&shader) == SIZE_MAX) turn_of(&shader) = turn += code_only_stride;
    order.push_back(&shader);
  }
  ShaderList leading;
  for (const Shader* shader : first) {
    if (std::exchange(turn_of(shader), 0) != 0) leading.push_back(shader);
  }
  std::erase_if(order, [&](const Shader* shader) { return turn_of(shader) == 0; });
  std::ranges::stable_sort(order, {}, turn_of);
  order.insert(order.begin(), leading.begin(), leading.end());
  return order;
}

}  // namespace fossilstat::rendering
