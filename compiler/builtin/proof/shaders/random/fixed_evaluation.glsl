#include "evaluation.glsl"
void main() {
  uint sum = id + patch_list[0] + 3u * patch_list[1] + 5u * patch_list[2] + 7u * patch_list[3];
  for (int i = 0; i < gl_PatchVerticesIn; ++i) sum = sum * 7u + digest(sent[i]);
  pass_on(sum);
}
