#include "../places.glsl"
#include "words.glsl"
layout(INPUT_PRIMITIVE, invocations = INSTANCES) in;
layout(OUTPUT_PRIMITIVE, max_vertices = MOST_VERTICES) out;
layout(location = 0) in WORDS taken[];
#define id uint(gl_PrimitiveIDIn * INSTANCES + gl_InvocationID)
#define HAS_STREAMS (RECORDS && OUTPUT_CORNERS == 1)
uint emitted = 0u;

#if RECORDS
layout(set = 2, binding = 0) buffer Stream { uint records[604]; };
layout(location = 0, xfb_buffer = 0, xfb_stride = 8, xfb_offset = 0) flat out uvec2 pair;
#else
layout(location = 0) flat out uvec2 pair;
#endif

#if HAS_STREAMS
layout(set = 2, binding = 1) buffer Stream1 { uint records_aside[200]; };
layout(location = 1, stream = 1, xfb_buffer = 1, xfb_stride = 4, xfb_offset = 0) out uint aside;
void emit_aside(uint word) {
  if (emitted == MOST_VERTICES) return;
  aside = word;
  EmitStreamVertex(1);
  ++emitted;
}
#endif

void emit(uint word) {
  if (emitted == MOST_VERTICES) return;
  gl_Position = place_of(16u * id + emitted, OUTPUT_CORNERS);
  gl_PointSize = 1.0;
  pair = uvec2(word, emitted++);
  EmitVertex();
}

void end_strip() { EndPrimitive(); }
