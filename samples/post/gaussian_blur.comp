#version 450

// The horizontal half of a blur, through shared memory.
layout(local_size_x = 128) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba16f) uniform writeonly image2D target;

const int RADIUS = 4;
const float weights[RADIUS + 1] = float[](70.0 / 256.0, 56.0 / 256.0, 28.0 / 256.0, 8.0 / 256.0, 1.0 / 256.0);
shared vec4 row[128 + 2 * RADIUS];

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 last = textureSize(source, 0) - 1;
  int lane = int(gl_LocalInvocationID.x);
  row[lane] = texelFetch(source, clamp(pixel - ivec2(RADIUS, 0), ivec2(0), last), 0);
  if (lane < 2 * RADIUS) row[lane + 128] = texelFetch(source, min(pixel + ivec2(128 - RADIUS, 0), last), 0);
  barrier();
  vec4 sum = row[lane + RADIUS] * weights[0];
  for (int i = 1; i <= RADIUS; ++i) sum += (row[lane + RADIUS - i] + row[lane + RADIUS + i]) * weights[i];
  if (all(lessThanEqual(pixel, last))) imageStore(target, pixel, sum);
}
