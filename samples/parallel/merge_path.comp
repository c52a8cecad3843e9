#version 450

// Merges two sorted runs of 128 keys. Each invocation bisects for its own start and then takes four.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint runs[]; };
layout(binding = 1) writeonly buffer Output { uint merged[]; };

void main() {
  uint left = gl_WorkGroupID.x * 256u, right = left + 128u;
  uint diagonal = gl_LocalInvocationID.x * 4u;
  uint low = max(diagonal, 128u) - 128u, high = min(diagonal, 128u);
  while (low < high) {
    uint middle = (low + high) >> 1;
    if (runs[left + middle] <= runs[right + diagonal - middle - 1u]) {
      low = middle + 1u;
    } else {
      high = middle;
    }
  }
  uint a = low, b = diagonal - low;
  for (uint i = 0u; i < 4u; ++i) {
    bool from_left = b >= 128u || (a < 128u && runs[left + a] <= runs[right + b]);
    merged[left + diagonal + i] = from_left ? runs[left + a++] : runs[right + b++];
  }
}
