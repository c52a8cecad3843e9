#version 460
layout(vertices = 3) out;
layout(binding = 0) uniform Common { uvec4 words; };
layout(location = 0) in vec3 sent[];
layout(location = 0) out vec3 passed[];
layout(location = 1) out vec2 chosen[];

void main() {
  passed[gl_InvocationID] = sent[gl_InvocationID];
  chosen[gl_InvocationID] = vec2(3, 4);
  if ((words.y & 1) != 0) chosen[gl_InvocationID].x = sent[0].y;
  if (gl_InvocationID == 1) chosen[gl_InvocationID].y = 9;
  gl_TessLevelOuter = float[](1, 1, 1, 1);
  gl_TessLevelInner = float[](1, 1);
}
