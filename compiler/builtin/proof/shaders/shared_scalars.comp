#version 460
// A workgroup of one wave. Different lanes write its shared scalars, in arms and in loops.
layout(local_size_x = 24) in;
#define id gl_GlobalInvocationID.x
#define local gl_LocalInvocationIndex
layout(binding = 0) buffer Words { uint words[48]; uvec4 seen[48]; uvec4 later[48]; };
struct State { uint low; uint16_t count; uint8_t last; uvec2 pair; };
shared State state;
shared uint list[24];
shared uint either, ragged, counter;

void main() {
  uint word = words[id], chosen = words[24 * gl_WorkGroupID.x] % 24;
  if (local == 5) {
    state = State(word, uint16_t(3), uint8_t(word >> 8), uvec2(7, word));
    either = ragged = counter = 1;
  }
  list[local] = word;
  barrier();
  for (uint round = 0; round < 3 + (chosen & 3); ++round) {
    if (local >= chosen) {
      if (local == (chosen + 5 * round) % 28) {
        state.low = 3 * state.low + word;
        for (uint i = 0; i < (state.low & 3); ++i) state.count += uint16_t(state.last);
        if ((round & 1) == 0) either += word;
      }
    } else if (local == round && (round & 1) != 0) {
      state.pair.y ^= word;
      either -= round;
    }
    barrier();
    seen[id] += uvec4(state.low, state.count, state.pair.x + state.pair.y, either);
    barrier();
  }
  for (uint i = 0; i < local; ++i) {
    if (local == 9) ragged = 2 * ragged + i;
  }
  atomicAdd(counter, local);
  barrier();
  later[id] = uvec4(ragged, counter, list[3], list[(local + 1) % 24]);
}
