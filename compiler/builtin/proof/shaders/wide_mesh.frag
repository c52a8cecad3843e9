#version 460
#extension GL_EXT_mesh_shader : require
#extension GL_GOOGLE_include_directive : require
#define IS_WITNESS
#include "meshes.glsl"

void main() { witness(); }
