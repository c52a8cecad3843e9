#version 450

// Finds an edge by contrast, walks along it to its end, and blends across it.
layout(binding = 0) uniform sampler2D scene;  // luminance in alpha
layout(push_constant) uniform Screen { vec2 texel; float threshold; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

float luma(vec2 at) { return textureLod(scene, at, 0.0).a; }

float edge_length(vec2 at, vec2 along, float level, float contrast) {
  float steps = 1.0;
  while (steps < 12.0 && abs(luma(at + along * steps) - level) * 4.0 < contrast) steps += 1.0;
  return steps;
}

void main() {
  out_color = textureLod(scene, uv, 0.0);
  float center = out_color.a;
  vec4 around = vec4(luma(uv - vec2(texel.x, 0)), luma(uv + vec2(texel.x, 0)), luma(uv - vec2(0, texel.y)), luma(uv + vec2(0, texel.y)));
  vec4 contrast = abs(around - center);
  float strongest = max(max(contrast.x, contrast.y), max(contrast.z, contrast.w));
  if (strongest < threshold) return;

  bool upright = contrast.x + contrast.y > contrast.z + contrast.w;
  vec2 across = upright ? vec2(texel.x, 0.0) : vec2(0.0, texel.y);
  vec2 sides = upright ? around.xy : around.zw;
  if (abs(sides.x - center) > abs(sides.y - center)) {
    across = -across;
    sides = sides.yx;
  }
  vec2 along = upright ? vec2(0.0, texel.y) : vec2(texel.x, 0.0);
  float ahead = edge_length(uv + across * 0.5, along, (center + sides.y) * 0.5, strongest);
  float behind = edge_length(uv + across * 0.5, -along, (center + sides.y) * 0.5, strongest);
  out_color = textureLod(scene, uv + across * (abs(ahead - behind) * 0.5 / (ahead + behind)), 0.0);
}
