#version 460
// With SignedZeroInfNanPreserve, every pair of these must come out as IEEE 754 says.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);
layout(local_size_x = 64) in;
layout(binding = 0) buffer Results { uint relations[128], branches[128], signs[128]; float minima[128], clamped[128]; vec4 sums[128]; };
const uint specials[8] = {0, 0x80000000, 0x3f800000, 0xbf800000, 0x7f800000, 0xff800000, 0x7fc00000, 0x3f000000};
spirv_instruction(id = 181) bool unordered_equal(float a, float b);
spirv_instruction(id = 182) bool ordered_unequal(float a, float b);
spirv_instruction(id = 185) bool unordered_less(float a, float b);
spirv_instruction(id = 187) bool unordered_greater(float a, float b);
spirv_instruction(id = 189) bool unordered_less_equal(float a, float b);
spirv_instruction(id = 191) bool unordered_greater_equal(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 79) float nmin(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 81) float nclamp(float a, float b, float c);

#ifdef MODEL  // lavapipe simplifies arithmetic with a zero that it can see, and Mesa 26's takes a - a for zero
#define ZERO float(gl_NumWorkGroups.y - 1)
#define SAME(x) uintBitsToFloat(floatBitsToUint(x) + gl_NumWorkGroups.y - 1)
#else
#define ZERO 0.0
#define SAME(x) x
#endif

uint sign_of(float x) { return isnan(x) ? 2 : floatBitsToUint(x) >> 31; }

void run(uint at, float a, float b) {
  bool all_relations[] = {a < b, a <= b, a > b, a >= b, a == b, a != b, !(a < b), !(a >= b), a == a, isnan(a), isinf(b),
                          unordered_equal(a, b), ordered_unequal(a, b), unordered_less(a, b), unordered_greater(a, b),
                          unordered_less_equal(a, b), unordered_greater_equal(a, b)};
  uint packed = 0;
  for (int i = 0; i < all_relations.length(); ++i) packed |= uint(all_relations[i]) << i;
  relations[at] = packed;
  branches[at] = 0;
  if (a + 1 < b) branches[at] = 1; else atomicAdd(branches[at], 2);
  if (!(b + 1 >= a)) atomicAdd(branches[at], 4);
  for (uint i = 0; i < 3; ++i) {
    if (!(a + float(i) < b * 3)) break;
    atomicAdd(branches[at], 8);
  }
  signs[at] = sign_of(a + ZERO) | sign_of(a * b * 2) << 2 | sign_of(ZERO - a) << 4 | sign_of(-b) << 6 | sign_of(a * ZERO) << 8;
  minima[at] = nmin(a, b);
  clamped[at] = nclamp(a - b, 0, 1);
  sums[at] = vec4(a + b, a - SAME(a), a * b, b * ZERO);
}

void main() {
  uint id = gl_LocalInvocationIndex;
  if (gl_WorkGroupID.x == 0) {
    run(id, uintBitsToFloat(specials[id & 7]), uintBitsToFloat(specials[id >> 3]));
  } else if (id == 0) {
    [[dont_unroll]] for (uint i = 0; i < 64; ++i) run(64 + i, uintBitsToFloat(specials[i & 7]), uintBitsToFloat(specials[i >> 3]));
  }
}
