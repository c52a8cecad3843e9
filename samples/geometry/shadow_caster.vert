#version 450

// Instanced depth for a shadow map, with morph targets and no fragment stage.
layout(binding = 0) uniform Light { mat4 to_light; vec4 morph_weights[2]; uint vertex_count; };
layout(binding = 1) readonly buffer Instances { mat4 models[]; };
layout(binding = 2) readonly buffer Morphs { vec4 displacements[]; };
layout(location = 0) in vec3 in_position;

void main() {
  vec3 position = in_position;
  for (uint i = 0u; i < 8u; ++i) {
    float weight = morph_weights[i >> 2][i & 3u];
    if (weight != 0.0) position += weight * displacements[i * vertex_count + uint(gl_VertexIndex)].xyz;
  }
  gl_Position = to_light * (models[gl_InstanceIndex] * vec4(position, 1.0));
  gl_Position.z = max(gl_Position.z, 0.0);
}
