#version 460
layout(location = 0) in vec2 smooth_pair;
layout(location = 1) flat in ivec2 flat_pair;
layout(location = 2) in float constant;
layout(location = 3) in float repeated;
layout(location = 0) out vec4 colour;
layout(location = 1) out ivec4 numbers;

void main() {
  colour = vec4(smooth_pair, constant, repeated);
  numbers = ivec4(flat_pair, gl_PrimitiveID, gl_FrontFacing);
}
