#version 460
// Odd alignments, narrow members, and whole structures copied between layouts.
layout(local_size_x = 32) in;
#define id gl_GlobalInvocationID.x
struct Narrow { uint8_t a; u8vec3 b; int16_t c; i16vec3 d; int8_t e; f16vec4 f; uint8_t g[3]; };
struct Wide { float a; dvec3 b; vec3 c[2]; i64vec2 d; mat2x3 e; uint f; };
layout(binding = 0, scalar) readonly buffer Tight { Narrow narrow[64]; Wide wide[64]; } tight;
layout(binding = 3, std140) uniform Padded { Narrow narrow[64]; Wide wide[64]; } padded;
layout(set = 2, binding = 1, std430) buffer Plain { Narrow narrow[192]; Wide wide[192]; } plain;
layout(set = 2, binding = 5, scalar) buffer Odd { uint8_t first; u8vec3 triples[64]; u16vec3 shorts[64]; Narrow narrow[64]; } odd;
layout(push_constant) uniform Push { uint8_t byte; int16_t half_word; u8vec2 pair; uint64_t wide; uint16_t list[9]; } push;

void main() {
  plain.narrow[id] = tight.narrow[63 - id];
  plain.wide[id] = tight.wide[63 - id];
  plain.narrow[64 + id] = padded.narrow[id];
  plain.wide[64 + id] = padded.wide[id];
  plain.narrow[128 + id] = tight.narrow[gl_WorkGroupID.x + 1];
  plain.wide[128 + id] = padded.wide[gl_WorkGroupID.x];
  odd.narrow[id] = padded.narrow[gl_WorkGroupID.x + 2];
  odd.triples[id] = odd.triples[id].zxy + u8vec3(push.byte, push.pair);
  odd.shorts[id].zx = u16vec2(push.half_word + push.list[id % 9], uint16_t(push.wide >> 40) + push.list[gl_WorkGroupID.x]);
}
