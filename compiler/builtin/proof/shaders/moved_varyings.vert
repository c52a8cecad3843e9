#version 460
#include "triangles.glsl"
layout(binding = 0) uniform Common { vec4 tint; ivec2 limits; };
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
layout(location = 2) noperspective out vec2 even;
layout(location = 3) flat out ivec4 numbers;
layout(location = 4) out vec4 mixed;

void main() {
  gl_Position = corner_position();
  first = gl_Position * 0.25 + 8;
  second = gl_Position.wzyx * 0.125 + 2;
  even = gl_Position.yx + 9;
  numbers = ivec4(gl_VertexIndex, 7 - gl_VertexIndex, 3 * gl_VertexIndex, limits.x);
  mixed = vec4(limits & 15, gl_VertexIndex + 1, 2 + (limits.y & 3));
}
