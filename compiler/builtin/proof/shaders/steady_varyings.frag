#version 460
layout(location = 0) in vec3 first;
layout(location = 1) in vec3 second;
layout(location = 0) out vec4 colour;
layout(location = 1) out float sum;

void main() {
  colour = vec4(first.x, first.y * second.x, second.yz);
  sum = 2 * first.z + first.x;
}
