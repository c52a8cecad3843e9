#version 450

layout(binding = 1) readonly buffer Instances { mat4 models[]; };
layout(location = 0) in vec3 in_position;
layout(location = 0) out vec4 position;

void main() { position = models[gl_InstanceIndex] * vec4(in_position, 1.0); }
