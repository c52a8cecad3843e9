#pragma once

#include "replay/plan.h"

namespace fossilstat {

// Each pipeline's shard, from 1 to `count`. It depends on nothing but the corpus's content, so machines agree
// without talking. Shards get like amounts of shader code, and a library stays with its users.
std::vector<uint32_t> assign_shards(const Plan& plan, uint32_t count);

}  // namespace fossilstat
