#version 450

// Escape times in 20.12 fixed point, where neighbours can differ by the whole loop.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Image { uint escape_times[]; };
layout(push_constant) uniform View { ivec2 corner; int pixel_size; };

void main() {
  uvec2 pixel = gl_GlobalInvocationID.xy;
  ivec2 c = (corner & 0xfff) - ivec2(8192, 4096) + ivec2(pixel) * ((pixel_size & 0x1ff) + 1);
  ivec2 z = c;
  uint steps = 0u;
  while (steps < 96u) {
    ivec2 squares = (z * z) >> 12;
    if (squares.x + squares.y > 4 << 12) break;
    z = ivec2(squares.x - squares.y, (z.x * z.y) >> 11) + c;
    ++steps;
  }
  if (steps == 96u) steps = 0u;
  escape_times[pixel.y * gl_NumWorkGroups.x * 8u + pixel.x] = steps;
}
