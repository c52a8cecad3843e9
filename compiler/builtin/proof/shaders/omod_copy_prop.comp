#version 460
// Scales, clamps, conversions and inserts, of results and of copies, negations and absolute values.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly restrict buffer Operands { vec4 reals[256]; uvec4 words[128]; };
layout(binding = 1) restrict buffer Results { vec4 folded[128], of_copies[128], ordered[128]; f16vec4 halves[128]; uvec4 inserted[128]; };
layout(push_constant) uniform Push { vec4 scalars; };

float saturate(float x) { return clamp(x, 0, 1); }

void main() {
  vec4 a = floor(reals[id]) / 16, b = floor(reals[128 + id]) / 16, s = floor(scalars) / 16;
  folded[id] = vec4((a.x + b.x) * 2, (a.y * b.y) * 4, max(a.z, b.z) * 0.5, saturate(a.w - b.w));
  of_copies[id] = vec4(-(a.x * b.y) * 2, abs(a.y + b.z) * 4, saturate(-(a.z * b.w)), saturate(abs(a.w + b.x))) +
                  vec4(s.x * 2, saturate(-s.y), abs(s.z) * 0.5, fma(s.x, s.y, s.w) * 2);
  float twice_used = a.x - b.z;
  ordered[id] = vec4(saturate((a.y - b.x) * 2), saturate(a.z + b.y) * 2, twice_used * 4, twice_used);
  halves[id] = f16vec4(a.x * b.w, -(a.y * s.x), abs(a.z + b.x), (float16_t(a.w) + float16_t(b.y)) * 2.0hf);
  uvec4 w = words[id];
  inserted[id] = uvec4((w.x + w.y) << 16, ((w.y ^ w.z) & 255) << 8, (w.z - w.w) << 24, (w.w + w.x) & 65535);
}
