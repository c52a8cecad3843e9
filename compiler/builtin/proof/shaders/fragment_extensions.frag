#version 460
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_AMD_shader_trinary_minmax : require
// A least level of detail, quad operations and three-way extremes, with a MODEL of what lavapipe lacks.
layout(location = 1) noperspective in vec2 even;
layout(binding = 0) uniform sampler2D picture;
layout(location = 1) out vec4 clamped;
layout(location = 2) out vec4 neighbours;
layout(location = 0) out vec3 extremes;

float value_at(ivec2 pixel) { return float(pixel.x * pixel.x - 7 * pixel.y); }

void main() {
  ivec2 pixel = ivec2(gl_FragCoord);
  vec3 v = vec3(even, 0.6);
#ifdef MODEL
  clamped = textureLod(picture, even, 2);
  neighbours = vec4(value_at(pixel ^ ivec2(1, 0)), value_at(pixel ^ ivec2(0, 1)), value_at(pixel ^ 1), value_at(pixel & ~1));
  extremes = vec3(min(min(v.x, v.y), v.z), clamp(v.z, min(v.x, v.y), max(v.x, v.y)), max(max(v.x, v.y), v.z));
#else
  clamped = textureClampARB(picture, even, 2);
  float own = value_at(pixel);
  neighbours = vec4(subgroupQuadSwapHorizontal(own), subgroupQuadSwapVertical(own), subgroupQuadSwapDiagonal(own),
                    subgroupQuadBroadcast(own, 0));
  extremes = vec3(min3(v.x, v.y, v.z), mid3(v.x, v.y, v.z), max3(v.x, v.y, v.z));
#endif
}
