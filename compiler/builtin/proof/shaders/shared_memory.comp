#version 460
// Every width crosses between waves, through LDS and through a buffer.
layout(local_size_x = 160) in;
#define id gl_GlobalInvocationID.x
#define local gl_LocalInvocationIndex
struct Record { uint8_t byte; int16_t half_word; vec3 triple; uint64_t wide; bool truth; f16vec2 pair; uvec4 quad; };
layout(binding = 0) coherent buffer Words { uint words[320], sums[320], totals[2]; };
shared Record records[160];
shared uint tree[256];
shared uint8_t bytes[160];

void main() {
  uint word = words[id];
  records[local] = Record(uint8_t(word), int16_t(word >> 3), vec3(word & 15, local, 2), uint64_t(word) << 20,
                          word > 99, f16vec2(local, word & 7), uvec4(word, local, ~word, 4));
  bytes[local] = uint8_t(word >> 5);
  tree[local] = word;
  if (local < 96) tree[160 + local] = 0;
  barrier();
  Record other = records[(local * 7 + 70) % 160];
  uint sum = other.byte + other.half_word + uint(dot(other.triple, vec3(1, 2, 3))) + uint(other.wide >> 24) +
             uint(other.truth) + uint(other.pair.x - other.pair.y + 8.0hf) + other.quad[word & 3] + bytes[159 - local] +
             records[131].quad.z + records[gl_WorkGroupID.x].byte;
  for (uint stride = 128; stride > 0; stride /= 2) {
    if (local < stride) tree[local] += tree[local + stride];
    barrier();
  }
  words[id] = sum;
  if (local == 150) totals[gl_WorkGroupID.x] = tree[0];
  memoryBarrierBuffer();
  barrier();
  sums[id] = words[id - local + (local + 65) % 160] + totals[gl_WorkGroupID.x];
}
