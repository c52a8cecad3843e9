#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/rdna/isa/opcode.h"

namespace fossilstat::rdna::isa {

// A register, the first of a tuple, or a constant, numbered as the hardware's source fields number them.
struct Reg {
  uint16_t code = 0xffff;

  constexpr bool present() const { return code != 0xffff; }
  constexpr bool is_vgpr() const { return code >= 256 && code < 512; }
  constexpr bool is_scalar() const { return code < 128; }  // SGPRs, VCC, M0, null and exec
  constexpr bool is_inline() const { return (code >= 128 && code <= 208) || (code >= 240 && code <= 248); }
  constexpr unsigned index() const { return code & 255U; }
  constexpr Reg operator+(unsigned dwords) const { return {static_cast<uint16_t>(code + dwords)}; }
  constexpr bool operator==(const Reg&) const = default;
};

constexpr Reg sgpr(unsigned index) { return {static_cast<uint16_t>(index)}; }
constexpr Reg vgpr(unsigned index) { return {static_cast<uint16_t>(256 + index)}; }
inline constexpr unsigned sgpr_count = 106;
inline constexpr Reg no_reg{}, vcc{106}, vcc_hi{107}, m0{124}, null{125}, exec{126}, exec_hi{127};
inline constexpr Reg zero{128}, scc{253}, literal{255};

// The inline constant that a source of this type reads as `bits`, if there is one. A packed source gets it in its low
// half, so `bits` is that half, and op_sel_hi must be clear to have it in both.
std::optional<Reg> inline_constant(uint64_t bits, Type type);
uint64_t inline_value(Reg constant, Type type);
// What a source of this type reads from a literal: the high half of an F64, and an I64 extends its sign.
constexpr uint64_t literal_value(uint32_t bits, Type type) {
  if (type == Type::I64) return static_cast<int64_t>(static_cast<int32_t>(bits));
  return type == Type::F64 ? uint64_t{bits} << 32 : bits;
}

// Native is the opcode's own format. The rest are for Vop1, Vop2 and Vopc opcodes.
enum class Encoding : uint8_t { Native, Vop3, Sdwa, Dpp, Dpp8 };
enum class Omod : uint8_t { None, Mul2, Mul4, Div2 };
enum class Select : uint8_t { Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword };
enum class Unused : uint8_t { Pad, SignExtend, Preserve };
enum class Dim : uint8_t { D1, D2, D3, Cube, D1Array, D2Array, D2Msaa, D2MsaaArray };

// Everything an instruction holds besides its opcode and operands. Per-source masks have bit N for source N.
struct Modifiers {
  // Sopk and Sopp: the 16-bit field (a jump counts dwords from the next instruction). Memory: the byte offset, or for
  // two_offsets the first, in elements. ds_swizzle_b32: the pattern. v_interp_mov_f32: 0 P10, 1 P20, 2 P0.
  int32_t offset = 0;
  uint32_t dpp_control = 0;  // see namespace dpp; for Dpp8, three bits a lane

  uint8_t neg = 0;        // Vop3p: of the low halves
  uint8_t abs = 0;        // packed Vop3p: neg of the high halves. v_fma_mix: abs
  uint8_t op_sel = 0;     // take the high half; bit 3 is the result. v_permlane: 1 fetch inactive, 2 bound control
  uint8_t op_sel_hi = 0;  // packed: the high result takes the high half (usually 7). v_fma_mix: the source is f16
  Omod omod = Omod::None;

  std::array<Select, 2> select = {Select::Dword, Select::Dword};
  Select dst_select = Select::Dword;
  Unused dst_unused = Unused::Pad;
  uint8_t sign_extend = 0;

  uint8_t row_mask = 15, bank_mask = 15;
  uint8_t attribute = 0, channel = 0;
  uint8_t offset1 = 0;
  uint8_t format = 0;  // Mtbuf: the unified format of gfx10
  uint8_t mask = 0;    // Mimg: dmask. Exp: the enabled channels
  uint8_t target = 0;  // see namespace export_target
  Dim dim = Dim::D1;

  bool clamp = false;
  bool bound_control = false, fetch_inactive = false;  // DPP: a missing lane reads as zero; inactive ones can be read
  bool glc = false, slc = false, dlc = false;
  bool offen = false, idxen = false;
  bool unnormalized = false, tfe = false, d16 = false;
  bool a16 = false;        // an image's coordinates are halves
  bool gds = false;        // a Ds instruction reaches the memory that the whole GPU shares
  bool high_half = false;  // of a 16-bit attribute
  bool done = false, compressed = false, valid_mask = false;

  bool operator==(const Modifiers&) const = default;
};

// One hardware instruction. Operands by format, absent ones being no_reg:
//
//   scalar ALU       dst, src[0..1]. s_cmpk, s_setreg and s_waitcnt_vscnt (null) have their register in src[0]
//   Smem             dst, src = {address or descriptor, offset register}
//   vector ALU       dst, carry, src[0..2]. Lane masks are spelt out even where the encoding implies VCC. A
//                    comparison's mask is dst. v_fmamk has `literal` as src[1], and v_fmaak as src[2]
//   interpolation    dst, src = {barycentric, what the first step of a 16-bit one gave}
//   Ds               dst, src = {address, data, second data}
//   Mubuf, Mtbuf     dst, src = {descriptor, index then offset VGPRs, scalar offset or `zero`, data}
//   Mimg             dst, src = {descriptor, sampler, no_reg, data}, address
//   Global, Scratch  dst, src = {VGPR address (a pair for Global with no scalar one), scalar address, no_reg, data}
//   Exp              src[0..3]; compressed, src[0..1]
//
// A tied opcode's accumulator is dst alone. Buffer and image atomics return into their data, so dst must equal it.
struct Instruction {
  Op op = Op::none;
  Encoding encoding = Encoding::Native;
  Reg dst;
  Reg carry;
  std::array<Reg, 4> src;
  uint32_t literal = 0;  // for every source that is isa::literal; the high half of an F64
  Modifiers mods;
  // Mimg: the VGPR index of each address dword. The encoder uses the NSA form unless they are consecutive.
  uint8_t address_count = 0;
  std::array<uint8_t, 13> address{};
  uint8_t wave_size = 64;  // which the words do not say, though the width of a lane mask follows from it

  // The decoder keeps these two, so that another compiler's choices encode back to its own words.
  bool other_form = false;     // a literal that could be inline, or an image's address in the other of its two forms
  uint64_t unused_fields = 0;  // how the fields of operands that the opcode lacks differ from the encoder's

  bool operator==(const Instruction&) const = default;
};

unsigned result_dwords(const Instruction& instruction);
unsigned source_dwords(const Instruction& instruction, unsigned source);

// The parts of an image instruction's address, in the order they come. Each is a count of components.
struct ImageAddress {
  uint8_t offset, bias, compare, gradients, coordinates, lod, clamp;
  constexpr unsigned total() const { return offset + bias + compare + gradients + coordinates + lod + clamp; }
};
ImageAddress image_address(Op op, Dim dim);
// A component is a dword. With a16, those from the coordinates on are halves, and so are the gradients of a g16 opcode.
unsigned address_dwords(const Instruction& instruction);
bool has_scattered_address(const Instruction& instruction);  // so that it takes the NSA form

// Whether an export reads src[source]. A compressed one has two bits of its mask for each.
constexpr bool exports_source(const Modifiers& mods, unsigned source) {
  return (mods.compressed ? mods.mask >> 2 * source & 3 : mods.mask >> source & 1) != 0;
}

// The operand of s_waitcnt: how many operations may still be outstanding. The defaults wait for nothing.
struct WaitCounts {
  uint8_t vm = 63, exp = 7, lgkm = 63;

  constexpr int32_t pack() const { return (vm & 15) | exp << 4 | lgkm << 8 | (vm >> 4) << 14; }
  static constexpr WaitCounts unpack(int32_t bits) {
    return {static_cast<uint8_t>((bits & 15) | (bits >> 14 & 3) << 4), static_cast<uint8_t>(bits >> 4 & 7),
            static_cast<uint8_t>(bits >> 8 & 63)};
  }
};

// Operands of s_setreg_b32: all 32 bits of each half of the scratch address.
inline constexpr int32_t flat_scratch_lo = 0xf814, flat_scratch_hi = 0xf815;

// The operand of s_sendmsg with which an NGG workgroup says how much it will export. M0 holds the count of vertices,
// and from bit 12 that of primitives.
inline constexpr int32_t message_allocate = 9;

namespace dpp {
constexpr uint32_t quad_perm(unsigned a, unsigned b, unsigned c, unsigned d) { return a | b << 2 | c << 4 | d << 6; }
// Add the distance, the lane or the mask to these five.
inline constexpr uint32_t row_shl = 0x100, row_shr = 0x110, row_ror = 0x120, row_share = 0x150, row_xmask = 0x160;
inline constexpr uint32_t row_mirror = 0x140, row_half_mirror = 0x141;
}  // namespace dpp

namespace export_target {
inline constexpr uint8_t mrt0 = 0, mrtz = 8, null = 9, pos0 = 12, prim = 20, param0 = 32;
}

}  // namespace fossilstat::rdna::isa
