#version 450

// Decodes a block of sixteen BC4 texels from its two end points.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Blocks { uvec2 blocks[]; };
layout(binding = 1) writeonly buffer Texels { uvec4 texels[]; };

uint palette(uint first, uint second, uint index) {
  if (index < 2u) return index == 0u ? first : second;
  if (first > second) return ((8u - index) * first + (index - 1u) * second) / 7u;
  if (index >= 6u) return (index - 6u) * 255u;
  return ((6u - index) * first + (index - 1u) * second) / 5u;
}

void main() {
  uvec2 block = blocks[gl_GlobalInvocationID.x];
  uint first = block.x & 0xffu, second = (block.x >> 8) & 0xffu;
  uvec2 indices = uvec2(block.x >> 16 | block.y << 16, block.y >> 8);
  uvec4 rows = uvec4(0u);
  for (int y = 0; y < 4; ++y) {
    for (int x = 0; x < 4; ++x) {
      rows[y] |= palette(first, second, bitfieldExtract(indices[y >> 1], 12 * (y & 1) + 3 * x, 3)) << (8 * x);
    }
  }
  texels[gl_GlobalInvocationID.x] = rows;
}
