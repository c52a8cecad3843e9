#include "words.glsl"
#include "recorder.glsl"
layout(INPUT_PRIMITIVE) in;
layout(points, max_vertices = 1) out;
layout(location = 0) in WORDS taken[];
void main() {
  uint sum = 0u;
  for (int i = 0; i < taken.length(); ++i) sum = sum * 7u + digest(taken[i]);
  recorded = sum;
  EmitVertex();
}
