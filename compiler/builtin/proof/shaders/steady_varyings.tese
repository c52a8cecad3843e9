#version 460
layout(triangles) in;
layout(location = 0) in vec3 passed[];
layout(location = 1) in vec2 chosen[];
layout(location = 0) out vec3 evaluated;
layout(location = 1) out vec2 picked;

void main() {
  int own = int(gl_TessCoord.y + 2 * gl_TessCoord.z + 0.5);
  evaluated = passed[own];
  picked = chosen[own];
  vec2 corner = 4 * vec2(gl_PrimitiveID % 16, gl_PrimitiveID / 16) + gl_TessCoord.xy * 3.75;
  gl_Position = vec4(corner / vec2(32, 16) - 1, 0.5, 1);
}
