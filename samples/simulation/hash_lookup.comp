#version 450
#extension GL_GOOGLE_include_directive : require

// Looks keys up in an open-addressed table. Its workgroup does not fill a wave.
#include "../common/random.glsl"

layout(local_size_x = 48) in;
layout(binding = 0) readonly buffer Table { uvec2 slots[256]; };
layout(binding = 1) buffer Queries { uint queries[]; };

uint look_up(uint key) {
  uint slot = scramble(key);
  for (uint probe = 1u; probe <= 16u; ++probe) {
    uvec2 entry = slots[slot & 255u];
    if ((entry.x & 15u) == 0u) break;
    if (((entry.x ^ key) & 0xf0u) == 0u) return entry.y;
    slot += probe;
  }
  return ~0u;
}

void main() {
  uint key = queries[gl_GlobalInvocationID.x];
  if (key != 0u) queries[gl_GlobalInvocationID.x] = look_up(key);
}
