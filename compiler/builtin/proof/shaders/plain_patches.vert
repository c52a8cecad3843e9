#version 460
#define SCENE_VERTICES 120
layout(location = 0) in vec4 given;
layout(location = 0) out vec4 colour;
const float weights[] = {1, 2, 4, 8, 3, 5, 6, 7};

void main() { colour = given * weights[gl_VertexIndex & 7]; }
