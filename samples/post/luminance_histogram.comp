#version 450

// Counts pixels by brightness, in shared memory first, for automatic exposure.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Pixels { uvec2 pixels[]; };  // four half floats
layout(binding = 1) buffer Histogram { uint histogram[64]; };

shared uint bins[64];

void main() {
  uint lane = gl_LocalInvocationIndex;
  if (lane < 64u) bins[lane] = 0u;
  barrier();
  uvec2 pixel = pixels[gl_GlobalInvocationID.x] & 0x7bff7bffu;  // neither negative nor infinite
  float luma = dot(vec3(unpackHalf2x16(pixel.x), unpackHalf2x16(pixel.y).x), vec3(0.25, 0.625, 0.125));
  uint bin = 0u;
  // The exponent and the top bit of the mantissa give half stops.
  if (luma > 1.0 / 4096.0) bin = min((floatBitsToUint(luma) >> 22) - 229u, 63u);
  atomicAdd(bins[bin], 1u);
  barrier();
  if (lane < 64u && bins[lane] != 0u) atomicAdd(histogram[lane], bins[lane]);
}
