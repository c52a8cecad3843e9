#version 460
// Reductions of what all lanes agree on, and exchanges by a constant pattern, against a MODEL of LANES lanes.
#include "subgroup_model.glsl"

layout(binding = 1) readonly buffer Operands { uint common_word; uint words[400]; };
layout(binding = 2) buffer Results { uvec4 reduced[400]; uint exchanged[400][4]; };

#define EXCHANGE(slot, mask) { \
    uint moved = EITHER(subgroupShuffleXor(words[id], mask), words[id - lane + (lane ^ mask)]); \
    if (is_active(lane ^ mask)) exchanged[id][slot] = moved; }

void main() {
  if (!is_active(lane)) return;
  uint through = 0;
  for (uint other = 0; other <= lane; ++other) through += uint(is_active(other));
  reduced[id] = EITHER(uvec4(subgroupInclusiveAdd(common_word), subgroupMax(common_word),
                             subgroupInclusiveAnd(common_word), subgroupClusteredOr(common_word, 4)),
                       uvec4(through * common_word, common_word, common_word, common_word));
  EXCHANGE(0, 3)
  EXCHANGE(1, 13)
  EXCHANGE(2, 16)
  EXCHANGE(3, 27)
}
