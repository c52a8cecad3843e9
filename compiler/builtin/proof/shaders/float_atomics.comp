#version 460
// gfx1030 adds floats atomically only in LDS, so these become loops in which lanes contend.
layout(local_size_x = 96) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) buffer Words { float own[192], seen[192], totals[3]; };
layout(binding = 1, r32f) uniform image2D picture;

void main() {
  seen[id] = atomicAdd(own[id], float(id));
  if (id % 7 != 0) atomicAdd(totals[id % 3], 0.5);
  imageAtomicAdd(picture, ivec2(id & 3, 1), 0.25);
}
