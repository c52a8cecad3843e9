#version 460
// Pairs of 16-bit operations, with swapped, repeated, negated, constant and uniform halves.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly restrict buffer Operands { f16vec4 reals[256]; i16vec4 numbers[256]; };
layout(binding = 1) restrict buffer Results { f16vec4 sums[128], products[128], bounded[128], looped[128]; i16vec4 integers[128]; };

f16vec4 on_grid(f16vec4 x) { return floor(x / 8.0hf) * 0.5hf; }

void main() {
  f16vec4 a = on_grid(reals[id]), b = on_grid(reals[128 + id]), u = on_grid(reals[gl_WorkGroupID.x]);
  sums[id] = f16vec4(a.xy + b.wz, a.zw - b.xx) + f16vec4(1, 1, 0.25, -3);
  products[id] = f16vec4(fma(a.yx, u.xy, b.zw), a.zz * f16vec2(-b.x, b.y) + u.wz) * f16vec4(2, 2, 1.5, 1.5);
  bounded[id] = f16vec4(clamp(a.xy * b.xy, 0.0hf, 1.0hf), max(min(a.zw, -b.zw), abs(u.xy)));
  f16vec4 total = u;
  for (uint i = 0; i < id % 4; ++i) total = total.yxwz + a * b.w;
  looped[id] = total;
  i16vec4 m = numbers[id], n = numbers[128 + id];
  integers[id] = i16vec4(m.xy * n.yx + i16vec2(7, -300), max(m.zw - n.zz, n.xy >> 3s));
}
