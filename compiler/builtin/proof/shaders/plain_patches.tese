#version 460
layout(triangles) in;
layout(location = 0) in vec4 passed[];
layout(location = 0) out vec4 blended;
layout(location = 1) flat out int number;

void main() {
  blended = gl_TessCoord.x * passed[0] + gl_TessCoord.y * passed[1] + gl_TessCoord.z * passed[2];
  number = gl_PrimitiveID;
  vec2 corner = 4 * vec2(gl_PrimitiveID % 16, gl_PrimitiveID / 16) + gl_TessCoord.xy * 3.75;
  gl_Position = vec4(corner / vec2(32, 16) - 1, 0.5, 1);
}
