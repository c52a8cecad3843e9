#version 450

// Multiplies 32 by 32 matrices in tiles, with a leaky rectifier on the result.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer A { float a[1024]; };
layout(binding = 1) readonly buffer B { float b[1024]; };
layout(binding = 2) writeonly buffer C { float c[1024]; };

shared float a_tile[8][8], b_tile[8][8];

void main() {
  uvec2 lane = gl_LocalInvocationID.xy;
  uvec2 cell = gl_GlobalInvocationID.xy & 31u;
  float sum = 0.0;
  for (uint start = 0u; start < 32u; start += 8u) {
    a_tile[lane.y][lane.x] = a[cell.y * 32u + start + lane.x];
    b_tile[lane.y][lane.x] = b[(start + lane.y) * 32u + cell.x];
    barrier();
    for (uint k = 0u; k < 8u; ++k) sum += a_tile[lane.y][k] * b_tile[k][lane.x];
    barrier();
  }
  if (sum < 0.0) sum *= 0.125;
  if (cell == gl_GlobalInvocationID.xy) c[cell.y * 32u + cell.x] = sum;
}
