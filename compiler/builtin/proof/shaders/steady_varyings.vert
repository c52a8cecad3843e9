#version 460
#define SCENE_VERTICES 30
// Each of the later stages passes on a constant, a uniform and a value that varies, and chooses between steady ones.
layout(binding = 0) uniform Common { uvec4 words; };
layout(location = 0) out vec3 sent;

void main() { sent = vec3(5, 1 + (words.x & 15), 1 + gl_VertexIndex); }
