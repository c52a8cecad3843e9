#version 450

// Motion search: compares four bytes with each of five shifts of the reference, stopping at an exact match.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Current { uint current[]; };
layout(binding = 1) readonly buffer Reference { uvec2 reference[]; };
layout(binding = 2) writeonly buffer Motion { uint motion[]; };

uvec4 bytes_of(uint word) { return (uvec4(word) >> uvec4(0, 8, 16, 24)) & 0xffu; }

uint mismatch(uvec4 a, uvec4 b) {
  uvec4 difference = max(a, b) - min(a, b);
  return difference.x + difference.y + difference.z + difference.w;
}

void main() {
  uvec4 block = bytes_of(current[gl_GlobalInvocationID.x]);
  uvec2 window = reference[gl_GlobalInvocationID.x];
  uvec4 low = bytes_of(window.x), high = bytes_of(window.y);
  uint best = mismatch(block, uvec4(low.zw, high.xy)) << 8 | 2u;
  if (best > 0xffu) {
    best = min(best, mismatch(block, low) << 8);
    best = min(best, mismatch(block, uvec4(low.yzw, high.x)) << 8 | 1u);
    best = min(best, mismatch(block, uvec4(low.w, high.xyz)) << 8 | 3u);
    best = min(best, mismatch(block, high) << 8 | 4u);
  }
  motion[gl_GlobalInvocationID.x] = best;
}
