#version 450
#extension GL_GOOGLE_include_directive : require

// Shadows that soften with the distance to their blocker. Fully lit pixels leave early.
#include "../common/surface_fragment.glsl"

layout(set = 1, binding = 0) uniform Shadow { mat4 to_shadow; float light_size; };
layout(set = 1, binding = 1) uniform sampler2D shadow_depth;

vec2 spiral(int i, int count, float turn) {
  float angle = float(i) * 2.39996 + turn;
  return sqrt((float(i) + 0.5) / float(count)) * vec2(cos(angle), sin(angle));
}

float sunlight(vec3 at, float turn) {
  float blocker = 0.0, blockers = 0.0;
  for (int i = 0; i < 8; ++i) {
    float depth = textureLod(shadow_depth, at.xy + spiral(i, 8, turn) * light_size, 0.0).r;
    if (depth < at.z) {
      blocker += depth;
      blockers += 1.0;
    }
  }
  if (blockers == 0.0) return 1.0;
  float penumbra = light_size * (at.z * blockers / blocker - 1.0);
  float lit = 0.0;
  for (int i = 0; i < 24; ++i) lit += step(at.z, textureLod(shadow_depth, at.xy + spiral(i, 24, turn) * penumbra, 0.0).r);
  return lit / 24.0;
}

void main() {
  vec4 at = to_shadow * vec4(position, 1.0);
  float turn = 2.0 * PI * fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));
  float facing = saturate(-dot(normalize(normal), camera.sun_direction));
  out_color = vec4(camera.sun_color * facing * sunlight(at.xyz / at.w, turn), 1.0);
}
