#version 450

// Sorts 256 keys in each workgroup.
layout(local_size_x = 128) in;
layout(binding = 0) buffer Keys { uint keys[]; };

shared uint tile[256];

void main() {
  uint lane = gl_LocalInvocationID.x;
  uint first = gl_WorkGroupID.x * 256u;
  tile[lane] = keys[first + lane];
  tile[lane + 128u] = keys[first + lane + 128u];
  for (uint run = 2u; run <= 256u; run <<= 1) {
    for (uint gap = run >> 1; gap > 0u; gap >>= 1) {
      barrier();
      uint low = 2u * lane - (lane & (gap - 1u));
      uint a = tile[low], b = tile[low + gap];
      if ((a > b) == ((low & run) == 0u)) {
        tile[low] = b;
        tile[low + gap] = a;
      }
    }
  }
  barrier();
  keys[first + lane] = tile[lane];
  keys[first + lane + 128u] = tile[lane + 128u];
}
