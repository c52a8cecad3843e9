#version 450
#extension GL_GOOGLE_include_directive : require

// Sphere tracing of a repeated scene, with a second march towards the sun.
#include "../common/camera.glsl"
#include "../common/color.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

float scene(vec3 p) {
  vec3 cell = vec3(mod(p.x, 4.0) - 2.0, p.y - 1.0, mod(p.z, 4.0) - 2.0);
  vec3 outside = abs(cell) - 0.7;
  float box = length(max(outside, 0.0)) + min(max(outside.x, max(outside.y, outside.z)), 0.0);
  return min(max(box, 0.9 - length(cell)), p.y);
}

float march(vec3 origin, vec3 direction) {
  float travelled = 0.02;
  for (int i = 0; i < 64 && travelled < 40.0; ++i) {
    float clearance = scene(origin + direction * travelled);
    if (clearance < 0.001 * travelled) return travelled;
    travelled += clearance;
  }
  return -1.0;
}

void main() {
  vec4 far_point = camera.inverse_view_projection * vec4(uv * 2.0 - 1.0, 1.0, 1.0);
  vec3 ray = normalize(far_point.xyz / far_point.w - camera.eye);
  vec3 color = mix(vec3(0.7, 0.8, 0.9), vec3(0.2, 0.4, 0.8), saturate(abs(ray.y)));
  float range = march(camera.eye, ray);
  if (range > 0.0) {
    vec3 p = camera.eye + ray * range;
    vec2 e = vec2(0.002, 0.0);
    vec3 n = normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
    float light = saturate(-dot(n, camera.sun_direction));
    if (light > 0.0 && march(p, -camera.sun_direction) > 0.0) light = 0.0;
    color = mix(color, camera.sun_color * (0.1 + light), exp2(-camera.fog_density * range));
  }
  out_color = vec4(color, 1.0);
}
