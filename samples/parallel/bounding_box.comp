#version 450

// Reduces each workgroup's points to their bounds.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Points { ivec4 points[]; };  // w is 0 for a free slot
layout(binding = 1) writeonly buffer Boxes { ivec4 corners[]; };

shared ivec3 lows[64], highs[64];

void main() {
  uint lane = gl_LocalInvocationID.x;
  ivec4 point = points[gl_GlobalInvocationID.x];
  ivec3 low = ivec3(0x7fffffff), high = -low;
  if (point.w != 0) low = high = point.xyz;
  for (uint live = 32u; live > 0u; live >>= 1) {
    if (lane >= live && lane < 2u * live) {
      lows[lane] = low;
      highs[lane] = high;
    }
    barrier();
    if (lane < live) {
      low = min(low, lows[lane + live]);
      high = max(high, highs[lane + live]);
    }
  }
  if (lane == 0u) {
    corners[2u * gl_WorkGroupID.x] = ivec4(low, 0);
    corners[2u * gl_WorkGroupID.x + 1u] = ivec4(high, 0);
  }
}
