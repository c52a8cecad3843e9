#include "replay/shards.h"

#include <algorithm>
#include <map>
#include <queue>

namespace fossilstat {

std::vector<uint32_t> assign_shards(const Plan& plan, uint32_t count) {
  // What a pipeline costs whatever its size, in bytes of shader.
  constexpr uint64_t base_cost = 4096;
  using FamilyKey = std::pair<uint32_t, uint32_t>;
  struct Family {
    uint64_t cost = 0;
    uint32_t shard = 0;
  };
  const auto key_of = [&](size_t i) { return FamilyKey(plan.pipelines[i].archive, plan.sources[i].family); };
  std::map<FamilyKey, Family> families;
  for (size_t i = 0; i < plan.pipelines.size(); ++i) families[key_of(i)].cost += base_cost + plan.sources[i].cost;

  std::vector<Family*> costliest_first;
  costliest_first.reserve(families.size());
  for (auto& [key, family] : families) costliest_first.push_back(&family);
  std::ranges::stable_sort(costliest_first, std::greater(), &Family::cost);

  using Load = std::pair<uint64_t, uint32_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (uint32_t shard = 1; shard <= count; ++shard) loads.emplace(0, shard);
  for (Family* family : costliest_first) {
    const auto [load, shard] = loads.top();
    loads.pop();
    family->shard = shard;
    loads.emplace(load + family->cost, shard);
  }

  std::vector<uint32_t> shards(plan.pipelines.size());
  for (size_t i = 0; i < shards.size(); ++i) shards[i] = families[key_of(i)].shard;
  return shards;
}

}  // namespace fossilstat
