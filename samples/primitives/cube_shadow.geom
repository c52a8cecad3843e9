#version 450

// Draws a point light's six shadow maps at once, and leaves a triangle out of the faces that it misses.
layout(triangles, invocations = 6) in;
layout(triangle_strip, max_vertices = 3) out;
layout(binding = 0) uniform Light { mat4 to_face[6]; };
layout(location = 0) in vec4 position[];

void main() {
  vec4 clip[3];
  uint all_outside = 15u;
  for (int i = 0; i < 3; ++i) {
    clip[i] = to_face[gl_InvocationID] * position[i];
    uvec4 outside = uvec4(greaterThan(vec4(clip[i].xy, -clip[i].xy), clip[i].wwww)) << uvec4(0, 1, 2, 3);
    all_outside &= outside.x | outside.y | outside.z | outside.w;
  }
  if (all_outside != 0u) return;
  for (int i = 0; i < 3; ++i) {
    gl_Layer = gl_InvocationID;
    gl_Position = clip[i];
    EmitVertex();
  }
}
