#version 460
// Comparisons that steer an if or a break, by lane and by workgroup, and one whose boolean is used again.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly restrict buffer Operands { float reals[256]; int words[256]; };
layout(binding = 1) restrict buffer Results { uint counts[128]; };

void main() {
  float a = reals[id], b = reals[128 + id];
  int x = words[id], u = words[128 + gl_WorkGroupID.x];
  bool early = u > 5;
  int carried = u + words[130];
  if (a < b) atomicAdd(counts[id], 3); else counts[id] = 1;
  if (early) atomicAdd(counts[id], carried);
  if (!(a >= 1.5)) atomicAdd(counts[id], 5);
  bool twice = x < u;
  if (twice) atomicAdd(counts[id], 7);
  [[dont_unroll]] for (int i = 0; i < (u & 3) + 2; ++i) {
    if ((x >> i & 3) == 0) break;
    atomicAdd(counts[id], 11);
  }
  if (int64_t(x) * u > 1000l) atomicAdd(counts[id], 13 + int(twice));
}
