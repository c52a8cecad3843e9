#version 460
#extension GL_GOOGLE_include_directive : require
// Two invocations for each triangle with adjacency emit strips of different lengths, which must be packed.
#include "places.glsl"
layout(triangles_adjacency, invocations = 2) in;
layout(triangle_strip, max_vertices = 12) out;
#define DIRECTION in
#define EACH []
#include "every_type.glsl"
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; } gl_in[];
layout(location = 0) out vec2 smooth_pair;
layout(location = 1) flat out ivec2 flat_pair;
layout(location = 2) out float constant;
layout(location = 3) out float repeated;
layout(location = 4) out float unused;

void main() {
  int id = 2 * gl_PrimitiveIDIn + gl_InvocationID;
  for (int i = 0; i <= id % 13; ++i) {
    // These outputs were written in the round before.
    if (i > 0) EmitVertex();
    if (i == 3 + id % 5) EndPrimitive();
    int from = (id + i) % 6, bit = i & 1;
    gl_Position = place_of(16 * id + i, 3);
    gl_PrimitiveID = 3 * id;
    smooth_pair = vec2(matrix[from][bit].z + gl_in[5].gl_ClipDistance[i % 3], block[from].pairs[bit].second[id & 1]) / 64;
    flat_pair = ivec2(integers[from].y + last_component[0], doubles[5 - from][i % 3]);
    constant = 4;
    repeated = smooth_pair.x;
    unused = unread[from].x;
  }
}
