#define LEVELS_FROM 0
#include "control.glsl"
void main() {
  uint sum = id;
  for (int i = gl_InvocationID % SCENE_CORNERS; i < gl_PatchVerticesIn; i += POINTS) sum = sum * 7u + digest(taken[i]);
  fill(sent[gl_InvocationID], sum);
  if (gl_InvocationID == 0) patch_list = uint[](sum, 1u, taken[0].word, 3u);
  set_levels(sum);
}
