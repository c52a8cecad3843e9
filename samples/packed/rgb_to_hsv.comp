#version 450

// Converts 8-bit colours in integers. Every channel is used many times.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Pixels { uint pixels[]; };

void main() {
  uint pixel = pixels[gl_GlobalInvocationID.x];
  uint r = pixel & 0xffu, g = (pixel >> 8) & 0xffu, b = (pixel >> 16) & 0xffu;
  uint value = max(r, max(g, b));
  uint chroma = value - min(r, min(g, b));
  uint hue = 0u, saturation = 0u;
  if (chroma != 0u) {
    uint turn = value == r ? 6u * chroma + g - b : value == g ? 2u * chroma + b - r : 4u * chroma + r - g;
    hue = (turn * 256u / (6u * chroma)) & 0xffu;
    saturation = 255u * chroma / value;
  }
  uint luma = (r + r + g * 5u + b) >> 3;
  pixels[gl_GlobalInvocationID.x] = hue | saturation << 8 | value << 16 | luma << 24;
}
