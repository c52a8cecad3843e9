#version 450
#extension GL_GOOGLE_include_directive : require

// Bloom, vignette, a choice of tone curves, and sRGB.
#include "../common/color.glsl"

layout(constant_id = 0) const bool FILMIC = true;
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D bloom;
layout(push_constant) uniform Grade { float exposure; float bloom_strength; float saturation; float vignette; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
  vec3 color = (texture(scene, uv).rgb + texture(bloom, uv).rgb * bloom_strength) * exp2(exposure);
  vec2 from_center = abs(uv - 0.5) * 2.0;
  color *= 1.0 - vignette * saturate(dot(from_center, from_center) * 0.5);
  color = max(mix(vec3(luminance(color)), color, saturation), 0.0);
  color = FILMIC ? saturate(color * (color + 0.02) / (color * (color * 0.97 + 0.3) + 0.06)) : color / (1.0 + color);
  out_color = vec4(to_srgb(color.r), to_srgb(color.g), to_srgb(color.b), luminance(color));
}
