#version 460
layout(location = 0) in vec2 uv;
layout(binding = 0) buffer Results { uint before[128], within[128], after[128]; };
layout(binding = 1) uniform sampler2D picture;
layout(location = 0) out vec4 colour;

void discard_if(bool condition) {
  if (condition) discard;
}

void main() {
  int id = int(gl_FragCoord.y) * 16 + int(gl_FragCoord.x);
  colour = texture(picture, uv / 4);
  before[id] = 1;
  // All of the second triangle's last wave goes.
  discard_if(id % 7 == 3 || gl_FrontFacing && id >= 96);
  for (int i = 0; i < id % 5; ++i) {
    atomicAdd(within[id], 1);
    if (id % 3 == 0) {
      if (i == 2) discard;
      continue;
    }
    colour *= 0.5;
  }
  if (id % 13 == 1) {
    after[id] = 7;
    discard;
  }
  atomicAdd(after[id], 1);
  gl_FragDepth = uv.x / 2;
  gl_SampleMask[0] = id % 9 == 0 ? 0 : gl_SampleMaskIn[0];
}
