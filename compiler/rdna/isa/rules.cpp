#include <algorithm>
#include <bit>

#include "compiler/rdna/isa/encoding.h"

namespace fossilstat::rdna::isa {
namespace {

// Each check returns the rule that is broken, or nothing.
using Rule = std::string_view;

bool is_constant(Reg reg) { return reg.is_inline() || reg == literal; }
bool within(int32_t value, int32_t low, int32_t high) { return value >= low && value <= high; }
bool is_short_format(const OpInfo& op) { return op.format >= Format::Vop1 && op.format <= Format::Vopc; }

Rule check_tuple(Reg reg, unsigned size, bool is_aligned = true) {
  if (reg.is_vgpr()) return reg.index() + size > 256 ? "a tuple runs past the last VGPR" : "";
  if (is_constant(reg) || reg == null || reg == scc) return {};
  if (!reg.is_scalar() || within(reg.code, vcc_hi.code + 1, m0.code - 1)) return "an operand is no register";
  if (is_aligned && reg.code % std::min(std::bit_ceil(size), 4U) != 0) return "an SGPR tuple is not aligned";
  // VCC follows the last SGPR, and a tuple may run into it.
  const bool fits = reg.code < sgpr_count ? reg.code + size <= sgpr_count + 2 : size <= (reg == m0 ? 1U : 2U);
  return fits ? "" : "a tuple runs past the last SGPR";
}

bool may_be_absent(const OpInfo& op, unsigned source) {
  if (op.format == Format::Scratch) return source < 2;
  return source == 1 && (op.format == Format::Smem || op.format == Format::Global);
}

Rule check_operands(const Instruction& in, const OpInfo& op) {
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned size = source_dwords(in, i);
    if (size == 0 && in.src[i].present() && op.format != Format::Exp) return "it has a source too many";
    if (size == 0 || (!in.src[i].present() && may_be_absent(op, i))) continue;
    if (!in.src[i].present()) return "a source is missing";
    // ACO has the vector ALU read pairs from odd SGPRs.
    if (const Rule rule = check_tuple(in.src[i], size, !is_valu(op.format) || op.sources[i] == Type::Mask);
        !rule.empty())
      return rule;
  }
  if (op.has(flag::carry_out) && !(in.carry.is_scalar() && check_tuple(in.carry, in.wave_size / 32).empty()))
    return "the carry must go to a lane mask";
  const unsigned size = result_dwords(in);
  if (size == 0) return {};
  const bool scalar = op.format < Format::Vop1 || op.has(flag::scalar_result);
  if (scalar ? !in.dst.is_scalar() : !in.dst.is_vgpr()) return "the result is in the wrong register file";
  return check_tuple(in.dst, size);
}

Rule check_scalar(const Instruction& in, const OpInfo& op) {
  if (in.src[0].is_vgpr() || in.src[1].is_vgpr()) return "a scalar instruction cannot read a VGPR";
  const int32_t offset = in.mods.offset;
  if (op.format == Format::Smem) {
    if (is_constant(in.src[0]) || is_constant(in.src[1])) return "a scalar load's operands must be registers";
    if (in.dst.present() && in.dst.code >= m0.code) return "a scalar load cannot write M0 or exec";
    return within(offset, op.sources[0] == Type::B128 ? 0 : -0x100000, 0xfffff) ? "" : "the offset is out of range";
  }
  if ((op.format == Format::Sopk || op.has(flag::jumps)) && is_constant(in.src[0]))
    return "the source must be a register";
  if (op.has(flag::jumps)) return within(offset, -0x8000, 0x7fff) ? "" : "the jump is too far";
  return within(offset, -0x8000, 0xffff) ? "" : "the immediate needs more than 16 bits";
}

unsigned count_scalar_sources(const Instruction& in, const OpInfo& op) {
  unsigned count = 0;
  for (unsigned i = 0; i < op.source_count; ++i) {
    const Reg reg = in.src[i];
    if (reg.is_vgpr() || reg.is_inline() || reg == null) continue;
    bool repeated = false;
    for (unsigned j = 0; j < i; ++j) repeated |= in.src[j] == reg && source_dwords(in, j) == source_dwords(in, i);
    count +=
        !repeated || (op.sources[i] == Type::Mask && in.encoding != Encoding::Vop3);  // an implied VCC is read apart
  }
  return count;
}

bool has_selects(const Modifiers& mods) {
  return mods.select[0] != Select::Dword || mods.select[1] != Select::Dword || mods.dst_select != Select::Dword ||
         mods.sign_extend != 0;
}

Rule check_modifiers(const Instruction& in, const OpInfo& op) {
  const Modifiers& mods = in.mods;
  for (unsigned i = 0; i < 3; ++i) {
    const bool modified = ((mods.neg | mods.abs) >> i & 1) != 0;
    if (modified && !is_float(op.sources[i]) && in.op != Op::v_mov_b32) return "neg and abs are for float sources";
  }
  if (mods.clamp && !op.has(flag::clamp)) return "the opcode has no clamp";
  if (mods.omod != Omod::None && !is_float(op.result)) return "the opcode has no output modifier";
  if (mods.op_sel != 0 && !op.has(flag::op_sel) && (op.format != Format::Vop3 || bytes(op.result) != 2))
    return "the opcode has no op_sel";
  if (std::max({mods.select[0], mods.select[1], mods.dst_select}) > Select::Dword || mods.dst_unused > Unused::Preserve)
    return "there is no such select";
  if (in.encoding != Encoding::Sdwa && has_selects(mods)) return "selects need SDWA";
  if (in.encoding == Encoding::Sdwa && op.format == Format::Vopc && mods.dst_select != Select::Dword)
    return "a comparison has no dst_sel";
  return {};
}

bool implies_vcc_rightly(const Instruction& in, const OpInfo& op) {
  return (op.sources[2] != Type::Mask || in.src[2] == vcc) && (!op.has(flag::carry_out) || in.carry == vcc) &&
         (op.result != Type::Mask || in.dst == vcc || in.encoding == Encoding::Sdwa);
}

// The rules of VOP1, VOP2 and VOPC, with or without SDWA or DPP.
Rule check_short_vector(const Instruction& in, const OpInfo& op) {
  const Modifiers& mods = in.mods;
  if (!implies_vcc_rightly(in, op)) return "this encoding keeps lane masks in VCC";
  if (in.encoding == Encoding::Sdwa) {
    if (!op.has(flag::sdwa) && in.op != Op::v_cvt_pkrtz_f16_f32) return "the opcode has no SDWA form";
    return in.src[0] == literal || in.src[1] == literal ? "SDWA has no literal" : "";
  }
  const bool literal_factor = in.op == Op::v_fmamk_f32 || in.op == Op::v_fmamk_f16;
  if (op.source_count > 1 && !in.src[literal_factor ? 2 : 1].is_vgpr()) return "the second source must be a VGPR";
  if (op.source_count == 3 && op.sources[2] != Type::Mask && in.src[literal_factor ? 1 : 2] != literal)
    return "the opcode needs a literal";
  if (mods.clamp || mods.omod != Omod::None || ((mods.neg | mods.abs) != 0 && in.encoding != Encoding::Dpp))
    return "this encoding lacks the modifier";
  if (in.encoding == Encoding::Native) return {};
  const bool is_narrow =
      op.format == Format::Vop2 ? op.source_count == 2 : op.format == Format::Vopc && bytes(op.sources[0]) <= 4;
  if (!op.has(flag::dpp) && !is_narrow) return "the opcode has no DPP form";
  return in.src[0].is_vgpr() ? "" : "DPP reads a VGPR";
}

Rule check_lane_access(const Instruction& in) {
  const bool vector0 = in.src[0].is_vgpr(), vector1 = in.src[1].is_vgpr(), vector2 = in.src[2].is_vgpr();
  switch (in.op) {
    case Op::v_readlane_b32:
    case Op::v_readfirstlane_b32:
    case Op::v_swap_b32:
    case Op::v_permlane16_b32:
    case Op::v_permlanex16_b32:
      return vector0 && !vector1 && !vector2 ? "" : "the first source must be a VGPR, and no other";
    case Op::v_writelane_b32: return vector0 || vector1 ? "the sources must be scalar" : "";
    default: return {};
  }
}

Rule check_assembler_limits(const Instruction& in, const OpInfo& op) {
  const Modifiers& mods = in.mods;
  for (unsigned i = 0; i < 3; ++i) {
    const bool modified = ((mods.neg | mods.abs) >> i & 1) != 0;
    if (modified && !is_float(op.sources[i])) return "neg and abs are for float sources";
    if (in.src[i] == literal && op.format == Format::Vop3p && op.sources[i] == Type::F32)
      return "v_fma_mix has no literal";
    if (in.src[i].is_scalar() && source_dwords(in, i) == 2 && in.src[i].code % 2 != 0 && in.src[i] != null)
      return "an SGPR tuple is not aligned";
    if (modified && op.sources[i] == Type::F64 && in.src[i] == literal) return "a double literal has no neg or abs";
    if (modified && in.op == Op::v_cndmask_b32 && in.encoding != Encoding::Vop3) return "neg and abs need VOP3 here";
    if ((mods.sign_extend >> i & 1) != 0 && is_float(op.sources[i])) return "sext is for integer sources";
  }
  const bool picks_lane =
      in.op == Op::v_readlane_b32 || in.op == Op::v_writelane_b32 || op.name.starts_with("v_permlane");
  if (picks_lane && (in.src[1] == literal || in.src[2] == literal)) return "the lane cannot be a literal";
  if (in.encoding == Encoding::Sdwa && !op.has(flag::sdwa)) return "the opcode has no SDWA form";
  if (in.encoding >= Encoding::Dpp && !op.has(flag::dpp)) return "the opcode has no DPP form";
  if (mods.omod != Omod::None && !op.has(flag::omod)) return "the opcode has no output modifier";
  if (mods.op_sel != 0 && !op.has(flag::op_sel)) return "the opcode has no op_sel";
  return in.encoding == Encoding::Vop3 && op.has(flag::short_only) ? "the opcode has no VOP3 form" : "";
}

Rule check_vector(const Instruction& in, const OpInfo& op) {
  if (count_scalar_sources(in, op) > scalar_source_limit(in.op)) return "it reads too many scalar sources";
  if (op.sources[2] == Type::Mask && !in.src[2].is_scalar()) return "a lane mask must be in SGPRs";
  if (const Rule rule = check_modifiers(in, op); !rule.empty()) return rule;
  if (const Rule rule = check_lane_access(in); !rule.empty()) return rule;
  if (interpolates(op) && !(in.src[0].is_vgpr() && (op.source_count == 1 || in.src[1].is_vgpr())))
    return "interpolation reads VGPRs";
  if (in.encoding == Encoding::Vop3)
    return op.has(flag::short_only) && in.op != Op::v_fmac_f16 ? "the opcode has no VOP3 form" : "";
  return is_short_format(op) ? check_short_vector(in, op) : "";
}

// Which sources of a memory, interpolation or export instruction are scalar, as a mask.
unsigned scalar_sources_of(Format format) {
  if (format == Format::Mubuf || format == Format::Mtbuf) return 0b101;
  if (format == Format::Mimg) return 0b11;
  return format == Format::Global || format == Format::Scratch ? 0b10 : 0;
}

Rule check_memory(const Instruction& in, const OpInfo& op) {
  const bool is_buffer = op.format == Format::Mubuf || op.format == Format::Mtbuf;
  for (unsigned i = 0; i < 4; ++i) {
    const Reg reg = in.src[i];
    if (!reg.present() || (is_buffer && i == 2 && reg.is_inline())) continue;
    if ((scalar_sources_of(op.format) >> i & 1) != 0 ? !reg.is_scalar() : !reg.is_vgpr())
      return "a source is in the wrong register file";
  }
  if ((is_buffer || op.format == Format::Mimg) && op.has(flag::atomic) && in.mods.glc && in.dst != in.src[3])
    return "an atomic returns into its data";
  if (op.format == Format::Scratch && in.src[0].present() && in.src[1].present()) return "it has two addresses";
  if (op.format == Format::Mimg) {
    if (in.mods.dim >= Dim::D2Msaa && op.name.ends_with("_mip")) return "a multisampled image has no levels";
    if (in.address_count != address_dwords(in)) return "the address has the wrong length";
    if (!has_scattered_address(in) && in.address[0] + in.address_count > 256) return "a tuple runs past the last VGPR";
    return in.mods.mask == 0 ? "dmask is empty" : "";
  }
  const int32_t offset = in.mods.offset;
  const bool fits = op.format == Format::Ds ? within(offset, 0, op.has(flag::two_offsets) ? 255 : 0xffff)
                    : is_buffer             ? within(offset, 0, 4095)
                                            : within(offset, -2048, 2047);
  return fits ? "" : "the offset is out of range";
}

}  // namespace

std::string_view broken_hardware_rule(const Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  const bool is_native_vop3 = instruction.encoding == Encoding::Vop3 && op.format == Format::Vop3;
  if (instruction.encoding != Encoding::Native && !is_short_format(op) && !is_native_vop3)
    return "the opcode has one encoding";
  if (const Rule rule = check_operands(instruction, op); !rule.empty()) return rule;
  if (op.format <= Format::Smem) return check_scalar(instruction, op);
  return op.format <= Format::Vop3p ? check_vector(instruction, op) : check_memory(instruction, op);
}

std::string_view broken_rule(const Instruction& instruction) {
  const Rule rule = broken_hardware_rule(instruction);
  return rule.empty() && is_valu(info(instruction.op).format)
             ? check_assembler_limits(instruction, info(instruction.op))
             : rule;
}

Encoding shortest_encoding(const Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  if (!is_short_format(op) || op.has(flag::short_only)) return Encoding::Native;
  if (instruction.encoding > Encoding::Vop3) return instruction.encoding;
  const Modifiers& mods = instruction.mods;
  const bool fits = implies_vcc_rightly(instruction, op) && (op.source_count < 2 || instruction.src[1].is_vgpr()) &&
                    (mods.neg | mods.abs | mods.op_sel) == 0 && !mods.clamp && mods.omod == Omod::None;
  return fits ? Encoding::Native : Encoding::Vop3;
}

}  // namespace fossilstat::rdna::isa
