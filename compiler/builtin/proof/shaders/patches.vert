#version 460
#extension GL_GOOGLE_include_directive : require
#define SCENE_CORNERS 5
#define SCENE_VERTICES 90
layout(location = 0) in vec4 a;
layout(location = 1) in ivec3 b;
#define DIRECTION out
#define EACH
#include "every_type.glsl"
out float gl_ClipDistance[3];

void main() {
  gl_Position = a.wzyx;
  gl_ClipDistance = float[](a.x, a.y, 2);
  matrix = mat2x3(a.xyz, a.wzy);
  block.pairs[0].first = a.xy;
  block.pairs[0].second = float[](a.z, a.w);
  block.pairs[1] = Pair(a.zw, float[](b.x & 7, 3));
  block.word = uint(b.z);
  doubles = dvec3(a.xyz) * 3;
  integers = b.xy;
  last_component = 7;
  unread = a;
}
