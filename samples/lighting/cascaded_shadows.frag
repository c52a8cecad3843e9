#version 450
#extension GL_GOOGLE_include_directive : require

// Picks one of four shadow cascades and filters it with nine comparisons.
#include "../common/surface_fragment.glsl"

layout(set = 1, binding = 0) uniform Cascades { mat4 to_shadow[4]; vec4 far_planes; float texel; float bias; };
layout(set = 1, binding = 1) uniform sampler2DArrayShadow shadow_maps;
layout(set = 1, binding = 2) uniform sampler2D albedo_map;

void main() {
  vec3 n = normalize(normal);
  float range = distance(camera.eye, position);
  int cascade = 0;
  for (int i = 0; i < 3; ++i) {
    if (range > far_planes[i]) cascade = i + 1;
  }
  float facing = saturate(-dot(n, camera.sun_direction));
  vec3 at = (to_shadow[cascade] * vec4(position + n * bias * (2.0 - facing), 1.0)).xyz;
  float lit = 0.0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) lit += texture(shadow_maps, vec4(at.xy + vec2(x, y) * texel, float(cascade), at.z));
  }
  vec3 color = texture(albedo_map, uv).rgb * (0.08 + camera.sun_color * facing * lit / 9.0);
  out_color = vec4(mix(vec3(0.6, 0.7, 0.8), color, exp2(-camera.fog_density * range)), 1.0);
}
