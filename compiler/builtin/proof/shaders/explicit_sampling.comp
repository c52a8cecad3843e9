#version 460
// Every texel of every image is different, so a wrong coordinate, layer, level, offset or descriptor gives another result.
layout(local_size_x = 32) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly buffer Operands { vec4 points[64]; };
layout(binding = 1) uniform sampler1D line;
layout(binding = 2) uniform sampler1DArray lines;
layout(binding = 3) uniform sampler2D plain;
layout(binding = 4) uniform sampler2DArray layers;
layout(binding = 5) uniform sampler3D volume;
layout(binding = 6) uniform samplerCube cube;
layout(binding = 7) uniform samplerCubeArray cubes;
layout(binding = 8) uniform sampler2DShadow shadow;
layout(binding = 9) uniform sampler2DArrayShadow shadows;
layout(binding = 10) uniform isampler2D integers;
layout(binding = 11) buffer Results {
  vec4 lod1[64], lod1_array[64], lod2[64], lod2_array[64], lod3[64], lod_cube[64], lod_cubes[64], offset2[64], offset3[64];
  vec4 projected[64], grad1[64], grad2[64], grad2_array[64], grad3[64], grad_cube[64], compared[64];
  vec4 gathered[64], gathered_offset[64], gathered_offsets[64], gathered_shadow[64];
  vec4 fetch1[64], fetch2[64], fetch2_array[64], fetch3[64];
  ivec4 integer[64], sizes[64];
};

void main() {
  vec4 p = points[id] * 0.37 + vec4(0.011, 0.023, 0.037, 0.041);
  p = p - 2 * trunc(p / 2);
  int level = int(id % 3);
  float lod = float(level) + 0.2, layer = float(id % 5) - 0.7, step = exp2(lod) / 16;
  lod1[id] = textureLod(line, p.x, lod);
  lod1_array[id] = textureLod(lines, vec2(p.x, layer), lod);
  lod2[id] = textureLod(plain, p.xy, lod) + textureLod(plain, p.zw, 0);
  lod2_array[id] = textureLod(layers, vec3(p.xy, layer), lod);
  lod3[id] = textureLod(volume, p.xyz, lod);
  lod_cube[id] = textureLod(cube, p.xyz, lod);
  lod_cubes[id] = textureLod(cubes, vec4(p.xyz, layer), lod);
  offset2[id] = textureLodOffset(layers, vec3(p.xy, 1), lod, ivec2(-3, 2));
  offset3[id] = textureLodOffset(volume, p.xyz, 0, ivec3(1, -2, -1));
  projected[id] = textureProjLod(plain, vec3(p.xy, 2 + lod), lod);
  grad1[id] = textureGrad(line, p.x, step / 2, 0.001);
  grad2[id] = textureGrad(plain, p.xy, vec2(step, 0), vec2(0.001));
  grad2_array[id] = textureGradOffset(layers, vec3(p.xy, layer), vec2(0.001), vec2(0, 2 * step), ivec2(1, -1));
  grad3[id] = textureGrad(volume, p.xyz, vec3(0, 0, 4 * step), vec3(0.001));
  grad_cube[id] = textureGrad(cube, vec3(p.xy / 8, 1), vec3(4 * step, 0, 0), vec3(0.001));
  compared[id] = vec4(textureLod(shadow, vec3(p.xy, fract(p.z)), lod), textureLodOffset(shadow, vec3(p.xy, 0.5), 0, ivec2(2, 1)),
                      textureGrad(shadows, vec4(p.xy, layer, fract(p.w)), vec2(step, 0), vec2(0)),
                      textureProjLod(shadow, vec4(p.xy, 1, 2), 0));
  gathered[id] = textureGather(plain, p.xy, 2) + textureGather(layers, vec3(p.xy, layer));
  gathered_offset[id] = textureGatherOffset(layers, vec3(p.xy, 2), ivec2(id % 7, id % 4) - 3, 1);
  const ivec2 offsets[4] = {ivec2(1, 0), ivec2(-2, 3), ivec2(0, -1), ivec2(4, 4)};
#ifdef MODEL  // lavapipe 22 gets four offsets wrong
  for (int i = 0; i < 4; ++i) gathered_offsets[id][i] = textureGatherOffset(plain, p.xy, offsets[i], 3).w;
#else
  gathered_offsets[id] = textureGatherOffsets(plain, p.xy, offsets, 3);
#endif
  gathered_shadow[id] = textureGather(shadows, vec3(p.xy, layer), fract(p.z));
  ivec3 texel = ivec3(id & 3, id >> 2 & 1, level);
  fetch1[id] = texelFetch(line, texel.x, level) + texelFetch(lines, texel.xz, 1);
  fetch2[id] = texelFetch(plain, texel.xy, level) + texelFetchOffset(plain, texel.xy, 0, ivec2(5, 3));
  fetch2_array[id] = texelFetch(layers, texel, 2 - level);
  fetch3[id] = texelFetch(volume, texel, 0);
  integer[id] = textureLod(integers, p.xy, lod) + texelFetch(integers, texel.xy, 1);
  int by_group = int(gl_WorkGroupID.x) + 1;
  ivec3 all_sizes[] = {ivec3(textureSize(line, by_group), textureSize(lines, 1)), textureSize(layers, by_group),
                       textureSize(volume, 1), textureSize(cubes, 0), ivec3(textureSize(cube, 2), textureQueryLevels(plain))};
  sizes[id] = ivec4(all_sizes[id % 5], 0);
}
