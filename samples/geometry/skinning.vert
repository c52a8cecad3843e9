#version 450
#extension GL_GOOGLE_include_directive : require

// Linear blend skinning, with four bone numbers and four weights packed in a word each.
#include "../common/camera.glsl"

layout(set = 1, binding = 1) readonly buffer Skeleton { mat3x4 bones[]; };
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
layout(location = 3) in uvec2 joints_and_weights;
layout(location = 0) out vec3 normal;
layout(location = 1) out vec2 uv;

void main() {
  vec4 weights = unpackUnorm4x8(joints_and_weights.y);
  mat3x4 skin = mat3x4(0.0);
  for (int i = 0; i < 4; ++i) skin += bones[(joints_and_weights.x >> (8 * i)) & 0xffu] * weights[i];
  normal = vec4(in_normal, 0.0) * skin;
  uv = in_uv;
  gl_Position = camera.view_projection * vec4(vec4(in_position, 1.0) * skin, 1.0);
}
