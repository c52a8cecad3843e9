#version 460
// Arithmetic on pairs of halves, on numbers so small and whole that no way of computing them rounds.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly restrict buffer Operands { uvec4 words[128]; uint shared_word; };
layout(binding = 1) restrict buffer Results { f16vec4 straight[128], crossed[128], with_constants[128]; float parts[128]; };

// Two of 4, 5, 6 and 7, of either sign.
f16vec2 pair(uint word) { return unpackFloat2x16((word & 0x83008300u) | 0x44004400u); }

void main() {
  f16vec2 a = pair(words[id].x), b = pair(words[id].y), c = pair(words[id].z), s = pair(shared_word);
  f16vec2 sum = a * b - c;
  straight[id] = f16vec4(sum, max(min(sum, a), -b) * s + 0.5hf);
  crossed[id] = f16vec4(a.yx * b + c.xx, f16vec2(a.x - s.y, a.y + s.x) + 0.25hf);
  with_constants[id] = f16vec4(a * f16vec2(3, 2) + 0.5hf, max(b, f16vec2(1, 0)) + min(c, f16vec2(0, 5)) + 0.5hf);
  f16vec2 clamped = clamp(sum * 0.015625hf + 0.125hf, 0.0hf, 1.0hf);
  parts[id] = float(clamped.x) + 2 * float(clamped.y) + float(abs(sum.y));
}
