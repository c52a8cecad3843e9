#version 450

layout(location = 0) in vec2 corner;
layout(location = 1) flat in vec4 color;
layout(location = 0) out vec4 out_color;

void main() { out_color = vec4(color.rgb, color.a * max(1.0 - dot(corner, corner), 0.0)); }
