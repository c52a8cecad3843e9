#version 450

// Alpha-tested leaves that dither away with distance, written to two targets.
layout(set = 1, binding = 0) uniform sampler2D leaf;
layout(location = 0) in vec2 uv;
layout(location = 1) in float fade;
layout(location = 0) out vec4 out_albedo;
layout(location = 1) out vec2 out_material;

const float thresholds[4] = float[](0.125, 0.625, 0.875, 0.375);

void main() {
  vec4 color = texture(leaf, uv);
  float coverage = (color.a - 0.5) / max(fwidth(color.a), 1e-4) + 0.5;
  uvec2 cell = uvec2(gl_FragCoord.xy) & 1u;
  if (coverage < 0.5 || fade < thresholds[cell.y * 2u + cell.x]) discard;
  out_albedo = vec4(color.rgb, 1.0);
  out_material = vec2(0.8, gl_FrontFacing ? 0.0 : 0.6);
}
