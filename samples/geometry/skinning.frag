#version 450
#extension GL_GOOGLE_include_directive : require

// Wrapped diffuse light, reddened at the terminator like skin.
#include "../common/camera.glsl"
#include "../common/color.glsl"

layout(set = 1, binding = 0) uniform sampler2D albedo_map;
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
  float facing = dot(normalize(normal), camera.sun_direction);
  vec3 scatter = vec3(0.4, 0.05, 0.02) * saturate(1.0 - abs(facing) * 4.0);
  out_color = vec4(texture(albedo_map, uv).rgb * camera.sun_color * (saturate(-facing) + scatter), 1.0);
}
