#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Operands { uvec4 operands[128]; };
layout(binding = 1) buffer Results { uvec4 plain[128], saturated[128]; };
#define PRODUCT(number) spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6016, 6017, 6018, 6019], id = number)
PRODUCT(4450) int signed_dot(i8vec4 a, i8vec4 b);
PRODUCT(4450) int signed_dot(i16vec2 a, i16vec2 b);
PRODUCT(4451) uint unsigned_dot(uint a, uint b, spirv_literal int format);
PRODUCT(4452) int mixed_dot(i8vec4 a, u8vec4 b);
PRODUCT(4453) int signed_sum(i8vec4 a, i8vec4 b, int c);
PRODUCT(4454) uint unsigned_sum(u8vec4 a, u8vec4 b, uint c);
PRODUCT(4455) int mixed_sum(i8vec4 a, u8vec4 b, int c);

void main() {
  uint id = gl_GlobalInvocationID.x;
  uvec4 u = operands[id];
  ivec4 s = ivec4(u);
  plain[id] = uvec4(signed_dot(unpack8(s.x), unpack8(s.y)), signed_dot(unpack16(s.x), unpack16(s.z)),
                    unsigned_dot(u.x, u.y, 0), mixed_dot(unpack8(s.x), unpack8(u.y)));
  saturated[id] = uvec4(signed_sum(unpack8(s.x), unpack8(s.y), s.z), unsigned_sum(unpack8(u.x), unpack8(u.y), u.z),
                        mixed_sum(unpack8(s.x), unpack8(u.y), s.z), 0);
}
