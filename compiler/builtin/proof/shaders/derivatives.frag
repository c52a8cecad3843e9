#version 460
layout(location = 0) in vec2 uv;
layout(location = 1) noperspective in vec2 even;
layout(binding = 0) uniform Constants { vec4 scales[4]; };
layout(location = 0) out vec4 fine;
layout(location = 1) out vec4 coarse;
layout(location = 2) out vec4 after_branches;

void main() {
  float curved = uv.x * uv.y * 8, straight = even.x * 3 - even.y * 5;
  fine = vec4(dFdxFine(curved), dFdyFine(curved), fwidthFine(curved), dFdxFine(dFdyFine(curved)));
  // A coarse derivative may come from any row or column, so only a plane has one right answer.
  coarse = vec4(dFdxCoarse(straight), dFdyCoarse(straight), fwidth(straight), dFdx(scales[0].x));

  // Helper lanes must take their own branches and run their own loops to get here.
  ivec2 pixel = ivec2(gl_FragCoord);
  float value = scales[pixel.x & 3].y / 64;
  for (int i = 0; i < pixel.x % 3; ++i) {
    if (pixel.y % 3 == i) continue;
    value += uv.y;
  }
  after_branches = vec4(dFdxFine(value), dFdyFine(value), 0, 0);
  if ((pixel.x & 2) != 0) after_branches.z = dFdyFine(curved + value);
  for (int i = 0; i < pixel.y / 2; ++i) after_branches.w = dFdxFine(after_branches.w * uv.x + value);
}
