#version 460
// The discard keeps the second load from reading below the buffer. The first is within bounds.
layout(binding = 0) readonly buffer Values { uint values[16]; };
layout(binding = 1) buffer Results { uint own[128]; };
layout(location = 0) out uint previous;

void main() {
  uvec2 pixel = uvec2(gl_FragCoord);
  own[pixel.y * 16 + pixel.x] = values[pixel.x];
  if (pixel.x == 0) discard;
  previous = values[pixel.x - 1];
}
