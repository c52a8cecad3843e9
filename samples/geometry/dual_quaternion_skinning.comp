#version 450

// Skins with dual quaternions, which keep their volume at a twisted joint.
layout(local_size_x = 64) in;
struct Vertex { vec3 position; uint joints; vec4 weights; };
layout(binding = 0) readonly buffer Mesh { Vertex vertices[]; };
layout(binding = 1) uniform Skeleton { mat2x4 bones[64]; };
layout(binding = 2) writeonly buffer Skinned { vec4 positions[]; };

void main() {
  Vertex vertex = vertices[gl_GlobalInvocationID.x];
  mat2x4 first = bones[vertex.joints & 63u];
  mat2x4 blend = first * vertex.weights.x;
  for (int i = 1; i < 4; ++i) {
    if (vertex.weights[i] > 0.0) {
      mat2x4 bone = bones[bitfieldExtract(vertex.joints, 8 * i, 6)];
      blend += bone * (dot(first[0], bone[0]) < 0.0 ? -vertex.weights[i] : vertex.weights[i]);
    }
  }
  blend *= inversesqrt(max(dot(blend[0], blend[0]), 1e-8));
  vec4 r = blend[0], d = blend[1];
  vec3 turned = vertex.position + 2.0 * cross(r.xyz, cross(r.xyz, vertex.position) + r.w * vertex.position);
  positions[gl_GlobalInvocationID.x] = vec4(turned + 2.0 * (r.w * d.xyz - d.w * r.xyz + cross(r.xyz, d.xyz)), 1.0);
}
