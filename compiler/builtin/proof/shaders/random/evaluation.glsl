#include "words.glsl"
layout(TESSELLATION) in;
layout(location = 0) in WORDS sent[];
layout(location = 8) patch in uint patch_list[4];
#define id (uint(gl_PrimitiveID * 37) + uint(gl_TessCoord.x * 16.0) + 17u * uint(gl_TessCoord.y * 16.0) & 255u)
#if defined(HAS_GEOMETRY) && HAS_GEOMETRY
layout(location = 0) out WORDS taken;
void pass_on(uint seed) { fill(taken, seed); }
#else
#include "recorder.glsl"
void pass_on(uint seed) { recorded = seed; }
#endif
