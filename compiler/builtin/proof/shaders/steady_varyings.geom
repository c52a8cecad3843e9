#version 460
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in vec3 evaluated[];
layout(location = 1) in vec2 picked[];
layout(location = 0) out vec3 first;
layout(location = 1) out vec3 second;

void main() {
  for (int i = 0; i < 3; ++i) {
    gl_Position = gl_in[i].gl_Position;
    first = evaluated[i];
    second = vec3(picked[i], evaluated[i].y + i);
    EmitVertex();
  }
}
