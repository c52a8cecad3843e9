#version 460
#extension GL_GOOGLE_include_directive : require
// Every invocation emits four vertices, so nothing is packed.
#include "places.glsl"
layout(points) in;
layout(triangle_strip, max_vertices = 6) out;
layout(location = 0) in uint word[];
layout(location = 0) flat out uint provoking;

void main() {
  for (int i = 0; i < 4; ++i) {
    gl_Position = place_of(4 * gl_PrimitiveIDIn + i, 3);
    provoking = word[0] + i;
    EmitVertex();
  }
}
