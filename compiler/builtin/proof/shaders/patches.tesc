#version 460
#extension GL_GOOGLE_include_directive : require
// Patches that change their size and span waves. Each level comes from another invocation, and all differ.
layout(vertices = 7) out;
#define DIRECTION in
#define EACH []
#include "every_type.glsl"
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; } gl_in[];
layout(location = 0) out vec4 gathered[];
layout(location = 1) out float sums[][3];
layout(location = 4) out double wide[];
layout(location = 5) out float private_to_patch[];
layout(location = 6) patch out Whole { vec2 ends[2]; int number; } whole;

void main() {
  int own = gl_InvocationID, from = (own + gl_PrimitiveID) % gl_PatchVerticesIn, bit = own & 1;
  gl_out[gl_InvocationID].gl_Position = gl_in[from].gl_Position;
  gathered[gl_InvocationID] = vec4(matrix[from][bit], gl_in[4 - from].gl_ClipDistance[own % 3]);
  wide[gl_InvocationID] = doubles[from][own % 3];
  private_to_patch[gl_InvocationID] = block[from].pairs[bit].second[1 - bit] + block[1].pairs[1 - bit].first.y;
  if (own < 4) gl_TessLevelOuter[own] = 1 + (own + gl_PrimitiveID) % 3;
  if (own >= 5) gl_TessLevelInner[own - 5] = own - 3;
  if (own == 0) whole.number = 1;
  barrier();
  for (int i = 0; i < 3; ++i) sums[gl_InvocationID][(i + own) % 3] = private_to_patch[(own + i) % 7] + gl_TessLevelOuter[i];
  if (own < 2) whole.ends[own] = gl_out[6 * own].gl_Position.xy;
  if (own == 6) whole.number += (integers[2].y ^ int(block[from].word)) >> last_component[from];
}
