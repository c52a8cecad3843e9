#version 450

// Sums the zigzag varints in sixteen bytes. Their lengths differ, and so do the loops' trip counts.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Stream { uint words[]; };
layout(binding = 1) writeonly buffer Sums { ivec2 sum_and_count[]; };

void main() {
  uint first = gl_GlobalInvocationID.x * 4u;
  ivec2 result = ivec2(0);
  uint position = 0u;
  while (position < 16u) {
    uint value = 0u;
    for (uint shift = 0u; shift < 32u && position < 16u; shift += 7u) {
      uint next = (words[first + (position >> 2)] >> (8u * (position & 3u))) & 0xffu;
      ++position;
      value |= (next & 0x7fu) << shift;
      if (next < 0x80u) break;
    }
    if (value == 0u) continue;
    result += ivec2(int(value >> 1) ^ -int(value & 1u), 1);
  }
  sum_and_count[gl_GlobalInvocationID.x] = result;
}
