#include "payload.glsl"
layout(local_size_x = WIDTH * HEIGHT) in;
layout(points, max_vertices = 1, max_primitives = 1) out;
void main() {
  SetMeshOutputsEXT(0u, 0u);
  uint number = gl_WorkGroupID.x + gl_NumWorkGroups.x * gl_WorkGroupID.y;
  atomicAdd(arrived[payload.first + gl_LocalInvocationIndex], payload.words[gl_LocalInvocationIndex] * (number + 1u));
}
