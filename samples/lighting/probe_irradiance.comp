#version 450
#extension GL_GOOGLE_include_directive : require

// Evaluates spherical harmonics and a wrapped key light at each vertex.
#include "../common/color.glsl"

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Normals { vec4 normals[]; };  // w is the openness of the sky
layout(binding = 1) uniform Probe { vec4 sh[9]; vec4 key_direction; vec4 ground; };
layout(binding = 2) writeonly buffer Colors { vec4 colors[]; };

void main() {
  vec4 n = normals[gl_GlobalInvocationID.x];
  vec3 light = sh[0].rgb + sh[1].rgb * n.y + sh[2].rgb * n.z + sh[3].rgb * n.x;
  light += sh[4].rgb * n.x * n.y + sh[5].rgb * n.y * n.z + sh[6].rgb * (3.0 * n.z * n.z - 1.0);
  light += sh[7].rgb * n.x * n.z + sh[8].rgb * (n.x * n.x - n.y * n.y);
  float key = dot(n.xyz, key_direction.xyz);
  light += ground.rgb * saturate(-n.y) + key_direction.w * (abs(key) * 0.5);
  if (n.w < 1.0) light *= saturate(abs(n.w));
  colors[gl_GlobalInvocationID.x] = vec4(max(light, 0.0), -key * 2.0);
}
