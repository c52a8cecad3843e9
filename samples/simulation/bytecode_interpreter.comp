#version 450

// Each invocation runs its own program of eight four-bit instructions, four times over.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Programs { uint programs[]; };
layout(binding = 1) buffer Registers { uvec2 registers[]; };

void main() {
  uint program = programs[gl_GlobalInvocationID.x];
  uvec2 r = registers[gl_GlobalInvocationID.x];
  for (uint counter = 0u; counter < 32u; ++counter) {
    uint instruction = (program >> (4u * (counter & 7u))) & 15u;
    if (instruction == 15u) break;
    switch (instruction) {
      case 0u: r.x += r.y; break;
      case 1u: r.x *= r.y | 1u; break;
      case 2u: r = r.yx; break;
      case 3u: r.y = ~r.y;  // falls through
      case 4u: r.x ^= r.y >> 3; break;
      case 5u: r.y = uint(bitCount(r.x)); break;
      case 6u: r.x = bitfieldReverse(r.x); break;
      case 7u:
        if (r.x < r.y) ++counter;
        continue;
      default: r.y += instruction;
    }
    r.x = r.x << 1 | r.x >> 31;
  }
  registers[gl_GlobalInvocationID.x] = r;
}
