#version 450
#extension GL_GOOGLE_include_directive : require

// Summed waves, reflecting a sky box over a refracted bed.
#include "../common/surface_fragment.glsl"

layout(set = 1, binding = 0) uniform Waves { vec4 waves[6]; vec3 absorption; };  // direction, frequency, height
layout(set = 1, binding = 1) uniform samplerCube sky;
layout(set = 1, binding = 2) uniform sampler2D bed;

void main() {
  vec2 slope = vec2(0.0);
  for (int i = 0; i < 6; ++i) {
    float phase = dot(waves[i].xy, position.xz) * waves[i].z + camera.time * sqrt(9.81 * waves[i].z);
    slope += waves[i].xy * waves[i].z * waves[i].w * cos(phase);
  }
  vec3 n = normalize(vec3(-slope.x, 1.0, -slope.y));
  vec3 ray = normalize(position - camera.eye);
  vec4 ground = texture(bed, uv + refract(ray, n, 0.75).xz * 0.02);
  vec3 mirrored = reflect(ray, n);
  float fresnel = 0.02 + 0.98 * pow(1.0 - saturate(-dot(ray, n)), 5.0);
  vec3 color = mix(ground.rgb * exp(-absorption * ground.a), texture(sky, mirrored).rgb, fresnel);
  color += camera.sun_color * pow(saturate(-dot(mirrored, camera.sun_direction)), 256.0);
  out_color = vec4(color + saturate(abs(slope.x * slope.y) * 4.0) * 0.2, 1.0);
}
