#version 450

// One stable pass of a radix sort on two bits. The four counts are scanned together, a byte each.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { uint keys[]; };
layout(binding = 1) writeonly buffer Output { uint sorted[]; };
layout(push_constant) uniform Pass { uint shift; };

shared uint counts[128];

void main() {
  uint lane = gl_LocalInvocationID.x;
  uint key = keys[gl_GlobalInvocationID.x];
  uint digit = (key >> (shift & 30u)) & 3u;
  uint seen = 1u << (8u * digit);
  for (uint gap = 1u; gap < 128u; gap <<= 1) {
    counts[lane] = seen;
    barrier();
    if (lane >= gap) seen += counts[lane - gap];
    barrier();
  }
  counts[lane] = seen;
  barrier();
  uint totals = counts[127];
  uint place = ((seen >> (8u * digit)) & 0xffu) - 1u;
  if (digit > 0u) place += totals & 0xffu;
  if (digit > 1u) place += (totals >> 8) & 0xffu;
  if (digit > 2u) place += (totals >> 16) & 0xffu;
  sorted[gl_WorkGroupID.x * 128u + place] = key;
}
