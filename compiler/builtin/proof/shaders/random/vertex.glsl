#include "words.glsl"
layout(location = 0) in uvec2 fetched;
layout(location = 0) out WORDS taken;
#define id uint(gl_VertexIndex - gl_BaseVertex)
void pass_on(uint seed) { fill(taken, seed); }
