#version 460
// Lavapipe 22.3 adds to `sum` once too often in the invocations that leave the first loop early.
layout(local_size_x = 8) in;
layout(binding = 0) buffer Results { uint sums[256], traces[256]; };
layout(push_constant) uniform Push { uint pushed[2]; };

void main() {
  uint id = gl_GlobalInvocationID.x + 128u * gl_WorkGroupID.y, i = 0u, trace = 1u;
  uvec2 sum = uvec2(16, 32);
  do {
    sum += uvec2(pushed[0], pushed[1]);
  } while (++i < (id & 3u));
  sums[id] = sum.x * 65537u + sum.y;

  // These must mean the same as for loops.
  do {
    uint j = 0u;
    if (((i + id) & 1u) == 0u) continue;
    do { trace = trace * 3u + j; } while (j++ < (id & 1u));
    if (i > id) break;
  }
  while ((++i) < 6u);
  if (id > 4u) do { trace += i; } while (false); else trace = ~trace;
  traces[id] = trace;
}
