#include "words.glsl"
layout(vertices = POINTS) out;
layout(location = 0) in WORDS taken[];
layout(location = 0) out WORDS sent[];
layout(location = 8) patch out uint patch_list[4];
#define id uint(gl_PrimitiveID * POINTS + gl_InvocationID)

void fill_outputs() {
  fill(sent[gl_InvocationID], id);
  if (gl_InvocationID == 0) patch_list = uint[](id, 1u, taken[0].word, 3u);
}

// Now and then it is 0, which drops the patch.
float level(uint seed, int which) {
  uint bits = (seed + uint(which)) * 0x9e3779b9u >> 24;
  return bits < 4u ? 0.0 : min(1.0 + float(bits % (4u * HIGHEST_LEVEL - 3u)) * 0.25, HIGHEST_LEVEL);
}

// They come from the first invocation, from the last, or from each in turn.
void set_levels(uint seed) {
#if LEVELS_FROM == 2
  // Lavapipe 22.3 can lose a level whose index differs between invocations.
#define SET_LEVEL(array, i, which) if (gl_InvocationID == which % POINTS) array[i] = level(seed, which)
  SET_LEVEL(gl_TessLevelOuter, 0, 0); SET_LEVEL(gl_TessLevelOuter, 1, 1); SET_LEVEL(gl_TessLevelOuter, 2, 2);
  SET_LEVEL(gl_TessLevelOuter, 3, 3); SET_LEVEL(gl_TessLevelInner, 0, 4); SET_LEVEL(gl_TessLevelInner, 1, 5);
#else
  if (gl_InvocationID == LEVELS_FROM * (POINTS - 1)) {
    gl_TessLevelOuter = float[](level(seed, 0), level(seed, 1), level(seed, 2), level(seed, 3));
    gl_TessLevelInner = float[](level(seed, 4), level(seed, 5));
  }
#endif
}
