#version 450
#extension GL_GOOGLE_include_directive : require

// Parallax occlusion mapping: each pixel marches until its own ray meets the height field.
#include "../common/surface_fragment.glsl"

layout(set = 1, binding = 0) uniform sampler2D albedo_map;
layout(set = 1, binding = 1) uniform sampler2D normal_and_depth;

void main() {
  mat3 frame = tangent_frame();
  vec3 v = normalize(camera.eye - position) * frame;
  int layers = int(mix(32.0, 8.0, saturate(abs(v.z))));
  float layer = 1.0 / float(layers);
  vec2 stride = v.xy / max(v.z, 0.2) * 0.05 * layer;
  vec2 dx = dFdx(uv), dy = dFdy(uv), at = uv;
  float above = 0.0, below = 0.0;
  for (int i = 0; i <= layers; ++i) {
    below = textureGrad(normal_and_depth, at, dx, dy).a - float(i) * layer;
    if (below <= 0.0) break;
    above = below;
    at -= stride;
  }
  at += stride * below / min(below - above, -1e-5);
  vec3 n = frame * (textureGrad(normal_and_depth, at, dx, dy).xyz * 2.0 - 1.0);
  vec3 albedo = textureGrad(albedo_map, at, dx, dy).rgb;
  out_color = vec4(albedo * (0.1 + camera.sun_color * saturate(-dot(normalize(n), camera.sun_direction))), 1.0);
}
