#version 460
#include "triangles.glsl"
#define DIRECTION out
#include "varyings.glsl"
layout(location = 0) in vec4 a;
layout(location = 1) in ivec3 b;
layout(location = 2) in mat2 c;
layout(location = 20) out vec4 unread;

void main() {
  gl_Position = corner_position();
  gl_PointSize = 1;
  gl_ClipDistance[0] = a.x + 1;
  gl_ClipDistance[1] = a.y + 2;
  smooth_vector = a;
  linear_pair = c[1];
  flat_pair = b.xy;
  last_component = b.z;
  at_centroid = a.w * 3;
  matrix = mat2x3(a.xyz, a.wzy * 2);
  for (int i = 0; i < 3; ++i) list[(i + gl_VertexIndex) % 3] = a[i];
  block.pair = Pair(c[0], float[](a.y, c[1].x));
  block.word = gl_VertexIndex;
  partly_read = a.yzwx + smooth_vector;
  constant = vec3(0, 1, 0.75);
  doubles = dvec3(b);
  highest = -a.z;
  unread = a;
}
