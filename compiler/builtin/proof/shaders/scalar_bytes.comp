#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Bytes and words that a whole wave reads, neighbouring ifs, and loads on both sides of a store.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Tables { uint8_t bytes[256]; int16_t words[64]; i8vec4 signs[8]; };
layout(binding = 1) buffer Results { uvec4 loaded[128]; uvec4 cells[128]; };

void main() {
  uint group = gl_WorkGroupID.x, id = gl_GlobalInvocationID.x, sum = 0;
  uint index = bytes[3 * group + 1];
  for (uint i = 0; i < 5 + group; ++i) {
    if (((id >> i) & 1) != 0) continue;
    sum = 3 * sum + bytes[(index + i) & 255];
  }
  loaded[id] = uvec4(sum, words[index & 63], signs[group].y * signs[group].w, bytes[255] + words[63]);

  uint before = cells[id].x, taken = 0;
  bool is_odd = (before & 1) != 0;
  if (is_odd) {
    cells[id].y = before;
    taken = cells[id].x + cells[id].y;
  }
  if (is_odd) cells[id].x = taken + 1;
  else cells[id].z = taken + 2;
  cells[id].w = cells[id].x;
}
