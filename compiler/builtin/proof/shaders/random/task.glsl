#include "payload.glsl"
void launch(uint trace) {
  traces[id] = trace;
  if (local == 0u) payload.first = id;
  uvec2 grid = uvec2((pushed[0] + gl_WorkGroupID.x) % 3u, 1u + gl_WorkGroupID.y);
#ifdef AS_COMPUTE
  for (uint i = 0u; i < grid.x * grid.y; ++i) arrived[id] += payload.words[local] * (i + 1u);
#else
  EmitMeshTasksEXT(grid.x, grid.y, 1u);
#endif
}
