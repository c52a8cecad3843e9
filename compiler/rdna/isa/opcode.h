#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// What the compiler, the assembler and the emulator know about each gfx1030 opcode.
namespace fossilstat::rdna::isa {

enum class Op : uint16_t {
#define OP(name, ...) name,
#define COMPARE(name, ...) name,
#include "compiler/rdna/isa/opcodes.def"
  none
};
inline constexpr unsigned op_count = static_cast<unsigned>(Op::none);

// An opcode's own encoding. Vop1, Vop2 and Vopc opcodes have longer ones too: see Encoding.
enum class Format : uint8_t {
  Sop1,
  Sop2,
  Sopk,
  Sopc,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Vintrp,
  Ds,
  Mubuf,
  Mtbuf,
  Mimg,
  Global,
  Scratch,
  Exp
};

// B is unsigned or untyped. Mask is a lane mask: an SGPR pair, or in wave32 one SGPR. The size of Varies follows from
// the modifiers.
enum class Type : uint8_t {
  None,
  B16,
  I16,
  F16,
  B32,
  I32,
  F32,
  Packed16,
  PackedF16,
  B64,
  I64,
  F64,
  Mask,
  B96,
  B128,
  B256,
  B512,
  Varies
};

constexpr unsigned bytes(Type type) {
  constexpr std::array<uint8_t, 18> sizes = {0, 2, 2, 2, 4, 4, 4, 4, 4, 8, 8, 8, 8, 12, 16, 32, 64, 0};
  return sizes[static_cast<unsigned>(type)];
}
constexpr unsigned dwords(Type type) { return (bytes(type) + 3) / 4; }
constexpr unsigned dwords(Type type, unsigned wave_size) { return type == Type::Mask ? wave_size / 32 : dwords(type); }
// Float sources take neg and abs.
constexpr bool is_float(Type type) {
  return type == Type::F16 || type == Type::F32 || type == Type::F64 || type == Type::PackedF16;
}
constexpr bool is_signed(Type type) { return type == Type::I16 || type == Type::I32 || type == Type::I64; }

// The unit an instruction occupies, and for vector arithmetic its rate.
enum class Cost : uint8_t {
  Valu,
  Valu64,
  Quarter,
  Transcendental,
  Double,
  Salu,
  Smem,
  Vmem,
  Lds,
  Export,
  Branch,
  Wait,
  Barrier,
  Other
};

namespace flag {
inline constexpr uint32_t commutative = 1U << 0;  // in the first two sources
inline constexpr uint32_t reads_scc = 1U << 1;
inline constexpr uint32_t writes_scc = 1U << 2;
inline constexpr uint32_t reads_exec = 1U << 3;  // every vector instruction, unless it ignores_exec
inline constexpr uint32_t writes_exec = 1U << 4;
inline constexpr uint32_t ignores_exec = 1U << 5;
inline constexpr uint32_t reads_vcc = 1U << 6;  // without naming it; lane masks of the vector ALU are operands
inline constexpr uint32_t reads_m0 = 1U << 7;
inline constexpr uint32_t tied = 1U << 8;            // also reads its destination, which `sources` leaves out
inline constexpr uint32_t carry_out = 1U << 9;       // a second result, a lane mask; rules out abs
inline constexpr uint32_t scalar_result = 1U << 10;  // a vector instruction whose result goes to SGPRs
inline constexpr uint32_t short_only = 1U << 11;     // has neither a VOP3, an SDWA nor a DPP form
inline constexpr uint32_t clamp = 1U << 12;          // floats to [0, 1]; integers saturate
inline constexpr uint32_t omod = 1U << 13;
inline constexpr uint32_t op_sel = 1U << 14;
inline constexpr uint32_t sdwa = 1U << 15;
inline constexpr uint32_t dpp = 1U << 16;
inline constexpr uint32_t loads = 1U << 17;
inline constexpr uint32_t stores = 1U << 18;
inline constexpr uint32_t atomic = 1U << 19;       // outside LDS, it has its result only with glc
inline constexpr uint32_t two_offsets = 1U << 20;  // ds_read2 and ds_write2
inline constexpr uint32_t derivatives = 1U << 21;  // needs its coordinates in whole quads
inline constexpr uint32_t jumps = 1U << 22;
inline constexpr uint32_t half_gradients = 1U << 23;
inline constexpr uint32_t traces = 1U << 24;  // intersects a ray with a node of an acceleration structure
}  // namespace flag

// A comparison holds when the bit for its operands' relation is set in OpInfo::condition.
namespace relation {
inline constexpr uint8_t less = 1, equal = 2, greater = 4, unordered = 8;
}

struct OpInfo {
  std::string_view name;
  Format format;
  uint16_t code;
  Cost cost;
  uint32_t flags;
  uint8_t condition;  // zero unless a comparison
  Type result;
  std::array<Type, 4> sources;  // in the order that Instruction gives for the format
  uint8_t source_count;
  // Each is Op::none where there is no such opcode.
  Op swapped;  // the same result with the first two sources exchanged; itself when commutative
  Op inverse;  // the comparison that holds exactly when this one does not, NaN included
  Op cmpx;     // the comparison that writes exec, and nothing else

  constexpr bool has(uint32_t any_of) const { return (flags & any_of) != 0; }
};

extern const std::array<OpInfo, op_count> op_table;
inline const OpInfo& info(Op op) { return op_table[static_cast<unsigned>(op)]; }

constexpr bool is_salu(Format format) { return format <= Format::Sopc; }  // leaves out Sopp
constexpr bool is_valu(Format format) { return format >= Format::Vop1 && format <= Format::Vintrp; }
constexpr bool is_vmem(Format format) { return format >= Format::Mubuf && format <= Format::Scratch; }

constexpr bool interpolates(const OpInfo& op) { return is_valu(op.format) && op.has(flag::reads_m0); }

std::optional<Op> find_op(std::string_view name);
std::optional<Op> find_op(Format format, unsigned code);

// The comparison of that format and source type with that condition, never a cmpx; Op::none if there is none.
Op find_comparison(Format format, Type type, uint8_t condition);

// How many different SGPRs and literals a vector ALU instruction may read, lane masks included.
constexpr unsigned scalar_source_limit(Op op) {
  return op == Op::v_lshlrev_b64 || op == Op::v_lshrrev_b64 || op == Op::v_ashrrev_i64 ? 1 : 2;
}

}  // namespace fossilstat::rdna::isa
