#pragma once

#include <string_view>

// The fixed text of random programs. Expressions::expand fills in what follows a $.
namespace fossilstat::builtin::proof {

inline constexpr std::string_view common_declarations = R"(#version 460
#define low(x, mask) ((x) & (mask))
#define magnitude(x) (floatBitsToUint(x) & 0x7fffffffu)
#define snap(T, x) clamp(floor((x) * T(4)) * T(0.25), T(-8), T(8))
struct Cell { uint words[8]; uvec4 vector; uint64_t wide; uint16_t halves[2]; uint8_t bytes[4]; };
layout(binding = 0) buffer Results { uint traces[256]; uint sums[4]; uint peaks[4]; };
layout(binding = 1) buffer Cells { Cell cells[256]; };
layout(binding = 2) readonly buffer Heap { uint words[300]; };
layout(set = 1, binding = 0) uniform Constants { uvec4 vectors[16]; };
layout(set = 1, binding = 1) uniform usampler2D picture;
layout(push_constant) uniform Push { uint pushed[8]; };
const uint table[8] = {7u, 0x80000000u, 3u, 0xffffu, 19u, 0xfffffffeu, 64u, 0x12345678u};
uint high_product(uint a, uint b) { uint high, rest; umulExtended(a, b, high, rest); return high; }
uint carry(uint a, uint b) { uint c; uaddCarry(a, b, c); return c; }
uint borrow(uint a, uint b) { uint c; return usubBorrow(a, b, c) ^ c; }
)";

// clang-format off
inline constexpr std::string_view address_declarations =
    "layout(buffer_reference, buffer_reference_align = 16) readonly buffer Far { uint at[300]; };\n"
    "layout(binding = 3) uniform Address { Far far; };";

// What single expressions seldom form: values with many uses, variables that are unset on some paths, and vectors of
// which only parts are read. Lavapipe 22 loses a storage buffer's value that leaves a divergent loop with no phi, so
// these loops take their operands beforehand.
inline constexpr std::string_view idioms[] = {
    "{ uint part = $u >> 16; trace += ((part + $u) ^ min(part, $u)) + (part ^ $u) * (part - id) + max(part, id); }",
    "{ int part = int($u << 8) >> 24; trace += (min(part, int($u)) ^ (part & id)) + uint(part < int(trace)); }",
    "{ uint part = $u >> 8 & 255u; trace += magnitude(float(part) * $f) + (part | $u); }",
    "{ float x = -float($W); trace += magnitude(clamp(x, 0.0, 1.0)) ^ magnitude(x * 4.0) * 3u; }",
    "{ float x = abs(float($W)); trace += magnitude(x * 0.5) + low(float16BitsToUint16(float16_t(x)), 0x7fffu); }",
    "{ uint late; bool set = $b; if (set) late = $u; trace ^= $u; if (set) trace += late; }",
    "{ uint last, step = $u, k = 0u; do last = step * k + vectors[k].x; while (k++ < low(id, 3)); trace += last; }",
    "{ bool last, first = $b; uint k = 0u; do last = first != (k == 1u); while (k++ < low($u, 3)); trace += uint(last); }",
    "{ uvec4 whole = $b ? vectors[$u & 15u] : vectors[2]; trace += whole.y * 3u + whole.w; }",
    "{ uvec4 texel = texelFetch(picture, ivec2($u & 7u, 1), 1); trace += $b ? texel.x : texel.w; }",
    "{ uvec4 texel = textureLod(picture, vec2($f * 0.25 + 0.01, 0.3), 1.0); trace += texel.y - texel.z; }"};

// Neighbours to merge, and offsets that are negative or wrap round.
inline constexpr std::string_view input_reads[] = {
    "{ uint at = low($u, 255); trace += words[at] + words[at + 1u] * 3u + words[at + 3u] * 5u; }",
    "{ uint at = max(low($u, 255), 2u); trace += words[at - 2u] * 3u + words[at - 1u]; }",
    "{ uint at = $u | 0xffffff00u; trace += words[at + 256u] * 3u + words[at + 257u]; }",
    "{ uint at = low($u, 255); trace += far.at[at] * 3u + far.at[at + 1u]; }",
    "{ uint at = $u | 0xffffff00u; trace += far.at[at + 260u]; }",
    "trace += Far(uint64_t(far) + 16u * low($u, 31)).at[3] + far.at[pushed[0] & 255u];"};

inline constexpr std::string_view cell_words[] = {
    "cells[id].words[0]", "cells[id].words[1]", "cells[id].words[2]", "cells[id].words[3]", "cells[id].words[$u & 7u]",
    "cells[id].vector.x", "cells[id].vector.y", "cells[id].vector.z", "cells[id].vector[$u & 3u]"};
inline constexpr std::string_view shared_words[] = {
    "kept[local][0]", "kept[local][1]", "kept[local][2]", "kept[local][3]", "kept[local][$u & 3u]",
    "planes[0][local]", "planes[1][local]", "planes[2][local]", "planes[$u & 1u][local]"};
inline constexpr std::string_view cell_writes[] = {
    "cells[id].vector = uvec4($u, trace, $u, id);", "cells[id].wide = pack64(uvec2($u, trace));",
    "cells[id].halves[$u & 1u] = uint16_t($u);", "cells[id].bytes[$u & 3u] = uint8_t($u);",
    "cells[id].bytes[1] = uint8_t($u >> 16);", "atomicAdd(sums[$u & 3u], $u);", "atomicAdd(sums[1], pushed[2]);",
    "atomicMax(peaks[1], $u);", "atomicXor(cells[id].words[1], $u);"};
inline constexpr std::string_view cell_reads[] = {
    "trace += uint(cells[id].wide >> 20);", "trace += uint(cells[id].halves[$u & 1u]);",
    "trace += uint(int8_t(cells[id].bytes[$u & 3u]));", "cells[id].vector = cells[id].vector.yzwx + trace;",
    "trace += atomicAdd(cells[id].words[2], $u);", "trace += atomicCompSwap(cells[id].words[0], cells[id].words[1], $u);"};

// Each has the same result whatever the subgroup's size and whichever lanes are active.
inline constexpr std::string_view subgroup_uses[] = {
    "{ uint x = $u; trace += subgroupInclusiveAdd(x) - subgroupExclusiveAdd(x); }",
    "{ uint x = $u; trace += (subgroupOr(x) & x) + uint(subgroupMin(x) <= x); }",
    "{ bool x = $b; trace += uint(subgroupInverseBallot(subgroupBallot(x))) + uint(subgroupAny(x) || !x); }",
    "trace += subgroupShuffle($u, gl_SubgroupInvocationID);",
    "{ uint x = $u & 3u; for (;;) if (subgroupBroadcastFirst(x) == x) { trace += id; break; } }"};
// clang-format on

}  // namespace fossilstat::builtin::proof
