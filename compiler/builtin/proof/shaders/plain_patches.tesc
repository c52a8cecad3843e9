#version 460
// Each control point is its own vertex's, so nothing needs LDS. Both halves of the hull shader have a table.
layout(vertices = 3) out;
layout(location = 0) in vec4 colour[];
layout(location = 0) out vec4 passed[];
const float biases[] = {9, 10, 11, 12, 13, 14, 15, 16};

void main() {
  passed[gl_InvocationID] = colour[gl_InvocationID] + biases[gl_PrimitiveID + gl_InvocationID & 7];
  gl_TessLevelOuter = float[](1, 1, 1, 1);
  gl_TessLevelInner = float[](1, 1);
}
