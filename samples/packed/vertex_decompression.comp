#version 450

// Expands a quantised position, an octahedral normal and half-float coordinates.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Packed { uvec4 packed_vertices[]; };
layout(binding = 1) writeonly buffer Expanded { vec4 expanded[]; };
layout(push_constant) uniform Bounds { vec4 origin; vec4 extent; };

vec3 octahedral(vec2 encoded) {
  vec3 n = vec3(encoded, 1.0 - abs(encoded.x) - abs(encoded.y));
  float fold = clamp(-n.z, 0.0, 1.0);
  n.x += n.x >= 0.0 ? -fold : fold;
  n.y += n.y >= 0.0 ? -fold : fold;
  return normalize(n);
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  uvec4 words = packed_vertices[index];
  vec3 position = vec3(words.x & 0xffffu, words.x >> 16, words.y & 0xffffu) / 65535.0;
  vec2 uv = unpackHalf2x16(words.w & 0xbfffbfffu);  // below 2 in size
  if ((words.y >> 31) != 0u) uv.y = 1.0 - uv.y;
  expanded[2u * index] = vec4(origin.xyz + extent.xyz * position, uv.x);
  expanded[2u * index + 1u] = vec4(octahedral(unpackSnorm2x16(words.z)), uv.y);
}
