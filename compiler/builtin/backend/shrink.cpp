#include <algorithm>
#include <utility>

#include "compiler/builtin/backend/jumps.h"

// Peephole rewrites that save four bytes each, and that only the final registers allow. The short encodings have no
// room for a third register or for an SGPR as the second source, and a literal takes a dword of its own.
//
//   v0 = v_add_f32 v1, s0         ->     v0 = v_add_f32 s0, v1
//   v0 = v_fma_f32 v1, v2, v0     ->     v0 = v_fmac_f32 v1, v2
//   s0 = s_add_i32 s0, 1000       ->     s0 = s_addk_i32 1000
namespace fossilstat::builtin::backend {
namespace {

bool needs_literal(const Operand& operand, isa::Type type) {
  return operand.is_constant() && !isa::inline_constant(operand.bits, type);
}

// The short encodings take a VGPR as their second source.
void put_vgpr_second(Instruction& instruction) {
  const Op swapped = isa::info(instruction.op).swapped;
  if (swapped == Op::none || !instruction.operands[0].is_vgpr() || instruction.operands[1].is_vgpr()) return;
  instruction.op = swapped;
  std::swap(instruction.operands[0], instruction.operands[1]);
}

//   d = fma a, b, K -> fmaak      d = fma a, K, c -> fmamk      d = fma a, b, d -> fmac
void shorten_fma(Instruction& fma) {
  const auto sources = fma.operands;
  const auto is_literal = [&](unsigned i) { return needs_literal(sources[i], isa::Type::F32); };
  put_vgpr_second(fma);
  if (sources[1].is_vgpr() && sources[2].reg == fma.defs[0].reg) {
    fma.op = Op::v_fmac_f32;
  } else if (sources[1].is_vgpr() && is_literal(2) && !is_literal(0)) {
    fma.op = Op::v_fmaak_f32;
  } else if (sources[2].is_vgpr() && is_literal(0) != is_literal(1)) {
    if (is_literal(0)) std::swap(sources[0], sources[1]);
    fma.op = Op::v_fmamk_f32;
  }
}

// Sopk holds a 16-bit constant in the instruction's own word.
void use_short_constant(Instruction& instruction) {
  const bool constant_first = instruction.operands[0].is_constant();
  const Op op = constant_first ? isa::info(instruction.op).swapped : instruction.op;
  Operand& source = instruction.operands[constant_first ? 1 : 0];
  const Operand constant = instruction.operands[constant_first ? 0 : 1];
  if (op == Op::none || !source.is_sgpr() || source.dwords() != 1 || !needs_literal(constant, isa::Type::B32)) return;
  const auto value = static_cast<int32_t>(constant.bits);
  const bool fits_signed = value == static_cast<int16_t>(value);
  Op shorter = Op::none;
  if (const isa::OpInfo& opcode = isa::info(op); opcode.condition != 0) {
    if (isa::is_signed(opcode.sources[0]) ? fits_signed : constant.bits <= UINT16_MAX)
      shorter = isa::find_comparison(Format::Sopk, opcode.sources[0], opcode.condition);
  } else if (fits_signed && instruction.defs.size() == 1 && instruction.defs[0].reg == source.reg) {
    shorter = op == Op::s_add_u32 || op == Op::s_add_i32 ? Op::s_addk_i32
              : op == Op::s_mul_i32                      ? Op::s_mulk_i32
                                                         : Op::none;
  }
  if (shorter == Op::none) return;
  instruction.op = shorter;
  instruction.operands = {&source, 1};
  instruction.mods.offset = value;
}

//   vcc = v_cmp ...; scc = s_and exec, vcc; s_cbranch_scc0   ->   vcc = v_cmp ...; s_cbranch_vccz
//
// A comparison clears the bits of inactive lanes itself. The s_and is left for remove_dead_scalars.
void branch_on_vcc(const Block& block) {
  Instruction* jump = final_jump(block);
  if (jump == nullptr || !jump->has(isa::flag::reads_scc)) return;
  bool scc_tests_vcc = false;
  for (auto at = block.instructions.rbegin() + 1; at != block.instructions.rend() && !writes_exec(**at); ++at) {
    const Instruction& earlier = **at;
    const auto has = [](std::span<const Operand> list, Reg reg) {
      return std::ranges::count(list, reg, &Operand::reg) != 0;
    };
    const bool writes_vcc = has(earlier.defs, isa::vcc) || has(earlier.defs, isa::vcc_hi);
    if (!scc_tests_vcc && earlier.has(isa::flag::writes_scc)) {
      scc_tests_vcc = earlier.op == mir::lane_masks(earlier.wave_size).s_and && has(earlier.operands, isa::vcc) &&
                      has(earlier.operands, isa::exec);
      if (!scc_tests_vcc) return;
    } else if (writes_vcc) {
      if (!scc_tests_vcc || !earlier.is(Format::Vopc)) return;
      jump->op = jump->op == Op::s_cbranch_scc0 ? Op::s_cbranch_vccz : Op::s_cbranch_vccnz;
      jump->operands = {};
      return;
    }
  }
}

}  // namespace

void shrink_encodings(Program& program) {
  for (const Block& block : program.blocks) {
    branch_on_vcc(block);
    for (Instruction* instruction : block.instructions) {
      if (instruction->encoding != isa::Encoding::Native || instruction->mods != isa::Modifiers()) continue;
      if (instruction->op == Op::v_fma_f32)
        shorten_fma(*instruction);
      else if (instruction->is(Format::Vop2) || instruction->is(Format::Vopc)) {
        if (!instruction->has(isa::flag::short_only)) put_vgpr_second(*instruction);
      } else if (instruction->is(Format::Sop2) || instruction->is(Format::Sopc))
        use_short_constant(*instruction);
    }
  }
}

}  // namespace fossilstat::builtin::backend
