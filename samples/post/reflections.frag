#version 450
#extension GL_GOOGLE_include_directive : require

// Screen-space reflections: a coarse march, then a bisection where it hits.
#include "../common/color.glsl"

layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D normal_and_depth;
layout(push_constant) uniform March { vec2 focal; float stride; float thickness; int most_steps; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

vec2 project(vec3 point) { return point.xy / point.z * focal + 0.5; }
float behind(vec3 point) { return point.z - textureLod(normal_and_depth, project(point), 0.0).w; }

void main() {
  vec4 surface = texture(normal_and_depth, uv);
  vec3 point = vec3((uv - 0.5) / focal, 1.0) * surface.w;
  vec3 advance = reflect(normalize(point), surface.xyz) * stride;
  out_color = vec4(0.0);
  for (int i = 0; i < min(most_steps, 64); ++i) {
    point += advance;
    vec2 border = abs(project(point) - 0.5) * 2.0;
    if (point.z < 0.1 || max(border.x, border.y) > 1.0) break;
    float depth = behind(point);
    if (depth < 0.0 || depth > thickness) continue;
    for (int j = 0; j < 4; ++j) {
      advance *= 0.5;
      point += behind(point) > 0.0 ? -advance : advance;
    }
    out_color = vec4(textureLod(scene, project(point), 0.0).rgb, saturate((1.0 - max(border.x, border.y)) * 4.0));
    break;
  }
}
