#version 450
#extension GL_GOOGLE_include_directive : require

// Instanced plants that bend in the wind.
#include "../common/camera.glsl"

layout(push_constant) uniform Wind { vec2 direction; float strength; float frequency; } wind;
layout(set = 1, binding = 1) readonly buffer Plants { vec4 roots[]; };  // w is the heading
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec2 in_uv;
layout(location = 0) out vec2 uv;
layout(location = 1) out float fade;

void main() {
  vec4 root = roots[gl_InstanceIndex];
  float c = cos(root.w), s = sin(root.w);
  vec3 position = vec3(mat2(c, s, -s, c) * in_position.xz, in_position.y).xzy;
  float gust = abs(fract(camera.time * wind.frequency + dot(root.xz, wind.direction) * 0.1) - 0.5) * 2.0;
  position.xz += wind.direction * wind.strength * smoothstep(0.0, 1.0, gust) * in_position.y * in_position.y;
  uv = in_uv;
  fade = clamp(4.0 - distance(camera.eye, root.xyz) * 0.05, 0.0, 1.0);
  gl_Position = camera.view_projection * vec4(root.xyz + position, 1.0);
}
