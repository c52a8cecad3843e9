#version 460
layout(location = 0) in vec4 blended;
layout(location = 1) flat in int number;
layout(location = 0) out vec4 colour;
layout(location = 1) out int patch_number;

void main() {
  colour = blended / 256;
  patch_number = number;
}
