#version 460
#define DIRECTION in
#include "varyings.glsl"
in float gl_ClipDistance[2];
layout(location = 0) out vec4 interpolated[3];
layout(location = 3) out ivec4 flats;
layout(location = 4) out vec3 others;
layout(location = 6) out vec4 position;
layout(location = 7) out vec2 offset;

void main() {
  int column = int(gl_FragCoord.x);
  interpolated[0] = smooth_vector;
  interpolated[1] = vec4(linear_pair, at_centroid, list[column % 3]);
  interpolated[2] = vec4(matrix[column & 1], partly_read.z + highest);
  flats = ivec4(flat_pair + ivec2(doubles.zx), last_component, block.word + 16 * gl_PrimitiveID + 64 * int(gl_FrontFacing));
  others = vec3(block.pair.first + block.pair.second[1], gl_ClipDistance[1]) + constant;
  position = gl_FragCoord;
  offset = interpolateAtOffset(linear_pair, vec2(0.25, -0.375)) + interpolateAtCentroid(smooth_vector).xy;
}
