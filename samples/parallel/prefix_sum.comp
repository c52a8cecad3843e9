#version 450

// An exclusive scan that sweeps up a tree and back down.
layout(local_size_x = 128) in;
layout(binding = 0) buffer Values { uvec2 pairs[]; };
layout(binding = 1) writeonly buffer Totals { uint totals[]; };

shared uint tree[128];

void main() {
  uint lane = gl_LocalInvocationID.x;
  uvec2 pair = pairs[gl_GlobalInvocationID.x];
  tree[lane] = pair.x + pair.y;
  for (uint gap = 1u; gap < 128u; gap <<= 1) {
    barrier();
    if (((lane + 1u) & (2u * gap - 1u)) == 0u) tree[lane] += tree[lane - gap];
  }
  if (lane == 127u) {
    totals[gl_WorkGroupID.x] = tree[lane];
    tree[lane] = 0u;
  }
  for (uint gap = 64u; gap > 0u; gap >>= 1) {
    barrier();
    if (((lane + 1u) & (2u * gap - 1u)) == 0u) {
      uint before = tree[lane - gap];
      tree[lane - gap] = tree[lane];
      tree[lane] += before;
    }
  }
  barrier();
  pairs[gl_GlobalInvocationID.x] = tree[lane] + uvec2(0u, pair.x);
}
