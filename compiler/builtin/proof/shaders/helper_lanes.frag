#version 460
// Helpers, from the start or demoted, feed derivatives but never store, count or draw.
layout(location = 0) in vec2 uv;
layout(binding = 0) buffer Results { uint visits[128], late_visits[128], total, helpers; float weights[128]; };
layout(binding = 1, r32ui) uniform uimage2D marks;
layout(location = 0) out vec4 colour;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord);
  int id = pixel.y * 16 + pixel.x;
  float value = uv.x * uv.y;
  visits[id] = gl_FrontFacing ? 1 : 2;
  atomicAdd(total, 1);
  atomicAdd(weights[id], 0.5);
  colour.x = dFdxFine(value);
  colour.y = dFdxFine(float(helperInvocationEXT()));
  if (id % 5 == 0 || pixel.x / 2 == 3) demote;
  for (int i = 0; i < id % 4; ++i) {
    value += uv.x;
    if (id % 11 == i + 7) demote;
    atomicAdd(late_visits[id], 1);
  }
  imageAtomicAdd(marks, pixel, 1);
  if (helperInvocationEXT()) helpers = 1;
  colour.z = dFdyFine(value);
  colour.w = dFdyFine(float(helperInvocationEXT()));
}
