#version 460
#include "triangles.glsl"
layout(location = 0) out vec2 uv;
layout(location = 1) noperspective out vec2 even;

void main() {
  gl_Position = corner_position();
  uv = even = gl_Position.xy / gl_Position.w * 0.5 + 0.513;
}
