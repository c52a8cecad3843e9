#ifdef MODEL
#define HALVES vec3
#define SHORTS ivec2
#else
#define HALVES f16vec3
#define SHORTS i16vec2
#endif
