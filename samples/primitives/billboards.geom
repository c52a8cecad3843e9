#version 450
#extension GL_GOOGLE_include_directive : require

// Turns each particle that still shows into a square that faces the eye.
#include "../common/camera.glsl"
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
layout(location = 0) in vec4 centre_and_age[];
layout(location = 1) in vec4 tint[];
layout(location = 0) out vec2 corner;
layout(location = 1) flat out vec4 color;

void main() {
  if (tint[0].a < 0.1) return;
  vec3 centre = centre_and_age[0].xyz, facing = normalize(camera.eye - centre);
  float radius = 0.05 + 0.2 * centre_and_age[0].w;
  vec3 across = radius * normalize(cross(vec3(0.0, 1.0, 0.0), facing)), up = cross(facing, across);
  for (int i = 0; i < 4; ++i) {
    corner = vec2(i & 1, i >> 1) * 2.0 - 1.0;
    color = tint[0];
    gl_Position = camera.view_projection * vec4(centre + corner.x * across + corner.y * up, 1.0);
    EmitVertex();
  }
}
