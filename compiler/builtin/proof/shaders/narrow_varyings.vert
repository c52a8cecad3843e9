#version 460
#include "triangles.glsl"
// Lavapipe's MODEL passes them in 32 bits.
#include "narrow_varyings.glsl"
layout(location = 0) out HALVES halves;
layout(location = 1) flat out SHORTS shorts;

void main() {
  gl_Position = corner_position();
  halves = HALVES(gl_VertexIndex / 3, -1.5, gl_VertexIndex / 3 * 0.25);
  shorts = SHORTS(-gl_VertexIndex, 30000);
}
