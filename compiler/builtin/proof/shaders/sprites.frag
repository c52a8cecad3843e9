#version 460
layout(location = 0) flat in uint provoking;
layout(location = 0) out uvec2 numbers;

void main() { numbers = uvec2(provoking, gl_FrontFacing); }
