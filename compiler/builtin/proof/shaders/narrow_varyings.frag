#version 460
// Lavapipe's MODEL passes them in 32 bits.
#include "narrow_varyings.glsl"
layout(location = 0) in HALVES halves;
layout(location = 1) flat in SHORTS shorts;
layout(location = 0) out HALVES colour;
layout(location = 1) out SHORTS numbers;

void main() {
  colour = HALVES(f16vec3(halves).zxy);
  numbers = shorts.yx;
}
