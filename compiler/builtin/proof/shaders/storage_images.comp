#version 460
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0, rgba32f) uniform image2D plain;
layout(binding = 1, rgba8) uniform image2DArray layers;
layout(binding = 2, rgba16f) uniform image3D volume;
layout(binding = 3, rgba32i) uniform iimage1DArray lines;
layout(binding = 4, r32ui) uniform uimageCube cube;
layout(binding = 5, r32i) uniform iimage2D counters;
layout(binding = 6, r32ui) uniform uimageBuffer texels;
layout(binding = 7) uniform samplerBuffer colours;
layout(binding = 8, rgba32f) uniform imageCubeArray cubes;
layout(binding = 9) buffer Results { ivec4 sizes[128], returned[128]; vec4 loaded[128]; };

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID);
  int id = at.y * 16 + at.x;
  vec4 colour = imageLoad(plain, at) + texelFetch(colours, 255 - id);
  loaded[id] = imageLoad(layers, ivec3(at, id % 3)) + imageLoad(volume, ivec3(at, id & 3)).wzyx;
  imageStore(plain, at, colour.yzwx);
  imageStore(layers, ivec3(at, id % 3), colour / 2);
  imageStore(volume, ivec3(at, id & 3), colour);
  imageStore(cubes, ivec3(at & 7, at.x / 8 * 9 + id % 9), colour);
  if (id < 96) imageStore(lines, ivec2(id & 31, id / 32), imageLoad(lines, ivec2(id & 31, id / 32)).wxyz + id);
  imageAtomicAdd(cube, ivec3(at & 3, id % 6), id);
  imageStore(texels, 128 + id, imageLoad(texels, 128 + id) * 3);
  ivec4 old;
  old.x = imageAtomicMin(counters, at, id) + imageAtomicXor(counters, at, 0x55);
  old.y = imageAtomicCompSwap(counters, at, imageLoad(counters, at).x + (id & 1), -id);
  old.z = int(imageAtomicMax(texels, id, 1 << 31));
  old.w = int(imageAtomicExchange(texels, id, id));
  returned[id] = old;
  ivec3 all_sizes[] = {ivec3(imageSize(plain), imageSize(texels)), imageSize(layers), imageSize(volume),
                       ivec3(imageSize(lines), textureSize(colours)), ivec3(imageSize(cube), 0), imageSize(cubes)};
  sizes[id] = ivec4(all_sizes[id % 6], 0);
}
