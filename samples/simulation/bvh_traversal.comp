#version 450

// Finds the leaves of a hierarchy of 63 boxes that a query box overlaps, with a stack for each invocation.
layout(local_size_x = 64) in;
struct Box { vec4 center; vec4 half_size; };
layout(binding = 0) readonly buffer Tree { Box nodes[63]; };
layout(binding = 1) readonly buffer Queries { Box queries[]; };
layout(binding = 2) writeonly buffer Hits { uint leaf_masks[]; };

bool overlaps(Box a, Box b) {
  return all(lessThanEqual(abs(a.center.xyz - b.center.xyz), abs(a.half_size.xyz) + abs(b.half_size.xyz)));
}

void main() {
  Box query = queries[gl_GlobalInvocationID.x];
  uint stack[8];
  uint depth = 1u, leaves = 0u;
  stack[0] = 0u;
  do {
    uint node = stack[--depth];
    if (!overlaps(nodes[node], query)) continue;
    if (node >= 31u) {
      leaves |= 1u << (node - 31u);
    } else {
      stack[depth++] = 2u * node + 2u;
      stack[depth++] = 2u * node + 1u;
    }
  } while (depth > 0u);
  leaf_masks[gl_GlobalInvocationID.x] = leaves;
}
