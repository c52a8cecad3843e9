#version 460
// Bytes and words, signed and not, with few uses and with more than four.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly restrict buffer Operands { uvec4 operands[256]; };
layout(binding = 1) restrict buffer Results { uvec4 few[128], many[128], many_signed[128]; vec4 reals[128]; };

void main() {
  uvec4 a = operands[id], b = operands[128 + id];
  uint byte = a.x >> 8 & 255, word = a.y >> 16;
  int signed_byte = int(a.z) << 8 >> 24, signed_word = int(a.w) << 16 >> 16;
  few[id] = uvec4(byte + b.x, max(signed_byte, int(b.y)), word ^ 0x12345678, uint(signed_word) >> (b.z & 31));
  reals[id] = vec4(byte, signed_byte, word, uint(signed_word));

  uint popular = b.w >> 16 & 255;
  int popular_signed = int(b.x) >> 16;
  many[id] = uvec4(popular + a.x, popular ^ a.y, min(popular, a.z), a.w - popular) ^ uvec4(popular | b.y, max(popular, b.z), 0, 0);
  many_signed[id] = uvec4(popular_signed + a.x, popular_signed & a.y, min(popular_signed, int(a.z)), popular_signed < int(a.w)) ^
                    uvec4(popular_signed | b.y, max(popular_signed, int(b.z)), 0, 0);
}
