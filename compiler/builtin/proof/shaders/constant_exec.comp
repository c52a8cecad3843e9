#version 460
// Branches with every lane active, and beside them those where restoring all lanes would revive dead ones.
layout(local_size_x = 128) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) buffer Words { uint words[256], counts[256]; };

void main() {
  uint x = words[id];
  if ((x & 1) != 0) counts[id] = x; else atomicAdd(counts[id], 3);
  for (uint i = 0; i <= gl_WorkGroupID.x; ++i) {
    if (x >> i + 1 > 40) atomicAdd(counts[id], 5);
    atomicAdd(counts[id], 7);
  }
  if ((x & 2) != 0) {
    if ((x & 4) != 0) atomicAdd(counts[id], 11);
    atomicAdd(counts[id], 13);
  }
  for (uint i = 0; i < (x & 7); ++i) {
    if ((x >> i & 8) != 0) atomicAdd(counts[id], 17);
    if ((x >> i & 48) == 0) break;
    atomicAdd(counts[id], 19);
  }
  if (x % 5 == 0) return;
  if (x % 3 == 0) atomicAdd(counts[id], 23);
  words[id] = ~x;
}
