#version 460
// Short arms that no lane of a wave takes: plain ones, ones with a uniform break or continue, and ones with a loop or
// a store, which must keep their jumps.
layout(local_size_x = 128) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly restrict buffer Operands { uint words[256]; };
layout(binding = 1) restrict buffer Results { uint results[256], marks[256]; };

void main() {
  uint x = words[id], u = words[gl_WorkGroupID.x] & 3;
  [[dont_flatten]] if (id < 40) x = x * 3 + u;
  [[dont_flatten]] if (id > 200) x ^= 0x55; else x += 9;
  [[dont_unroll]] for (uint i = 0; i < 5; ++i) {
    [[dont_flatten]] if (id % 128 < 20) {
      if (i == u) continue;
      if (i > u + 1) break;
      x += i;
    }
    x = x * 5 + 1;
  }
  if (id < 10) {
    uint steps = subgroupBroadcastFirst(id < 10 ? u + 1 : ~0u);
    do x += x >> 3; while (--steps != 0);
  }
  if (id == 77) marks[u] = x;
  results[id] = x;
}
