#version 450

// Tries PNG's row filters on four grey pixels and keeps the one with the smallest residuals.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Rows { uvec2 above_and_current[]; };
layout(binding = 1) writeonly buffer Choices { uint choices[]; };

int byte_of(uint word, int index) { return index < 0 ? 0 : int((word >> (8 * index)) & 0xffu); }

int paeth(int left, int up, int corner) {
  int to_left = abs(up - corner), to_up = abs(left - corner), to_corner = abs(left + up - 2 * corner);
  if (to_left <= to_up && to_left <= to_corner) return left;
  return to_up <= to_corner ? up : corner;
}

void main() {
  uvec2 rows = above_and_current[gl_GlobalInvocationID.x];
  ivec4 cost = ivec4(0);
  for (int i = 0; i < 4; ++i) {
    int left = byte_of(rows.y, i - 1), up = byte_of(rows.x, i), corner = byte_of(rows.x, i - 1);
    cost += abs(byte_of(rows.y, i) - ivec4(left, up, (left + up) >> 1, paeth(left, up, corner)));
  }
  int best = cost.x, chosen = 1;
  for (int i = 1; i < 4; ++i) {
    if (cost[i] < best) {
      best = cost[i];
      chosen = i + 1;
    }
  }
  choices[gl_GlobalInvocationID.x] = uint(best << 8 | chosen);
}
