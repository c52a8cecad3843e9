#version 460
// What is named null has a null descriptor. It reads as zero, has no size and drops writes, which the MODEL spells out.
// Texels outside an image or a texel buffer read as zero too.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) buffer nullStorage { uint head; uint tail[]; };
layout(binding = 1) uniform nullUniform { uvec4 vector; };
layout(binding = 2) uniform usampler2DArray null_layers;
layout(binding = 3) uniform sampler2DMS null_samples;
layout(binding = 4) uniform usamplerBuffer null_texels;
layout(binding = 5, r32ui) uniform uimage2D null_image;
layout(binding = 6) uniform sampler2DMS samples;
layout(binding = 7) uniform usampler2D picture;
layout(binding = 8) uniform usamplerBuffer texels;
layout(binding = 9) buffer Results { uvec4 buffers[128], sizes[128], counts[128], reads[128], outside[128]; };

void main() {
  ivec2 at = ivec2(id & 31, id >> 5) * ivec2(1, 4) - 2;
  int index = int(id) * 3 - 9;
#ifdef MODEL
  buffers[id] = sizes[id] = reads[id] = uvec4(0);
  counts[id] = uvec4(0, 0, 0, 4);
  outside[id] = (all(lessThan(uvec2(at), uvec2(16, 8))) ? texelFetch(picture, at, 0) : uvec4(0)) +
                (uint(index) < 256 ? texelFetch(texels, index) : uvec4(0));
#else
  tail[id] = 7;
  buffers[id] = uvec4(head + tail[id], tail.length(), vector.y, atomicAdd(head, 1));
  sizes[id] = uvec4(textureSize(null_layers, 1), textureQueryLevels(null_layers));
  counts[id] = uvec4(textureSamples(null_samples), textureSize(null_texels), imageSize(null_image).y, textureSamples(samples));
  imageStore(null_image, at, uvec4(5));
  reads[id] = uvec4(texelFetch(null_layers, ivec3(at, 0), 0).x, imageLoad(null_image, at).x, imageAtomicAdd(null_image, at, 1), 0);
  outside[id] = texelFetch(picture, at, 0) + texelFetch(texels, index);
#endif
}
