#version 450
#extension GL_GOOGLE_include_directive : require

// Divides each edge by its size on the screen, so that neighbouring patches agree.
#include "../common/camera.glsl"
layout(vertices = 4) out;
layout(push_constant) uniform Terrain { float size; float height_scale; float detail; };
layout(location = 0) in vec3 position[];
layout(location = 1) in vec2 uv[];
layout(location = 0) out vec2 corner_uv[];

void main() {
  corner_uv[gl_InvocationID] = uv[gl_InvocationID];
  vec3 from = position[(gl_InvocationID + 3) & 3], to = position[gl_InvocationID];
  float away = 1.0 + distance(camera.eye, 0.5 * (from + to));
  gl_TessLevelOuter[gl_InvocationID] = min(1.0 + 8.0 * detail * distance(from, to) / away, 32.0);
  barrier();
  if (gl_InvocationID == 0) {
    gl_TessLevelInner[0] = max(gl_TessLevelOuter[1], gl_TessLevelOuter[3]);
    gl_TessLevelInner[1] = max(gl_TessLevelOuter[0], gl_TessLevelOuter[2]);
  }
}
