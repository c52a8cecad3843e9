#version 450
#extension GL_GOOGLE_include_directive : require

#include "../common/camera.glsl"
layout(location = 0) in vec3 normal;
layout(location = 1) in float fog;
layout(location = 0) out vec4 color;

void main() {
  vec3 up = normalize(normal);
  vec3 ground = mix(vec3(0.35, 0.3, 0.28), vec3(0.2, 0.4, 0.12), smoothstep(0.7, 0.9, up.y));
  vec3 lit = ground * (0.15 + camera.sun_color * max(dot(up, camera.sun_direction), 0.0));
  color = vec4(mix(vec3(0.6, 0.7, 0.8), lit, fog), 1.0);
}
