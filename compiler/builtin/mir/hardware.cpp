#include <algorithm>

#include "compiler/builtin/mir/mir.h"
#include "compiler/rdna/isa/encoding.h"
#include "core/error.h"

namespace fossilstat::builtin::mir {
namespace {

struct Translation {
  isa::Instruction hardware;
  std::string_view broken;
  bool has_literal = false;

  isa::Reg place_constant(const Operand& operand, isa::Type type) {
    const bool is_packed = type == isa::Type::Packed16 || type == isa::Type::PackedF16;
    if (!is_packed || operand.bits <= UINT16_MAX)
      if (const auto known = isa::inline_constant(operand.bits, type)) return *known;
    if (isa::bytes(type) == 8 && (type != isa::Type::F64 || static_cast<uint32_t>(operand.bits) != 0))
      broken = "a 64-bit literal is the high half of a double";
    const uint64_t bits = isa::bytes(type) == 2 ? operand.bits & UINT16_MAX : operand.bits;
    return place_literal(isa::bytes(type) == 8 ? bits >> 32 : bits);
  }

  isa::Reg place_literal(uint32_t bits) {
    if (has_literal && hardware.literal != bits) broken = "an instruction has at most one literal";
    has_literal = true;
    hardware.literal = bits;
    return isa::literal;
  }
};

// Stands in for a register that is not chosen yet, and is aligned for any tuple.
isa::Reg register_or_stand_in(const Operand& operand, size_t number) {
  if (operand.reg.present() || operand.is_absent()) return operand.reg;
  const unsigned index = operand.is_undefined() ? 0 : 16 * std::min<size_t>(number, 5);
  return operand.is_vgpr() ? isa::vgpr(index) : isa::sgpr(index);
}

// Which source of v_fmamk or v_fmaak is the literal whatever its value.
unsigned forced_literal(Op op) {
  if (op == Op::v_fmamk_f32 || op == Op::v_fmamk_f16) return 1;
  return op == Op::v_fmaak_f32 || op == Op::v_fmaak_f16 ? 2 : UINT32_MAX;
}

Translation translate(const Instruction& instruction) {
  const isa::OpInfo& opcode = isa::info(instruction.op);
  const auto operands = instruction.operands;
  Translation result{{.op = instruction.op, .encoding = instruction.encoding, .mods = instruction.mods}};
  isa::Instruction& hardware = result.hardware;
  hardware.wave_size = instruction.wave_size;
  for (unsigned i = 0; i < std::min<size_t>(opcode.source_count, operands.size()); ++i) {
    if (!operands[i].is_constant())
      hardware.src[i] = register_or_stand_in(operands[i], std::ranges::find(operands, operands[i]) - operands.begin());
    else if (i == forced_literal(instruction.op))
      hardware.src[i] = result.place_literal(operands[i].bits);
    else
      hardware.src[i] = result.place_constant(operands[i], opcode.sources[i]);
  }
  if (opcode.format == isa::Format::Mimg)
    for (size_t i = 4; i < operands.size(); ++i) {
      if (!operands[i].is_vgpr()) result.broken = "an image address is in VGPRs";
      for (unsigned k = 0; k < operands[i].dwords(); ++k) {
        if (hardware.address_count == hardware.address.size()) return {hardware, "an image address is too long"};
        hardware.address[hardware.address_count++] = (register_or_stand_in(operands[i], i) + k).index();
      }
    }
  if (!instruction.defs.empty() && opcode.result != isa::Type::None) {
    const bool shares_data = opcode.has(isa::flag::atomic) && instruction.tied_operand() != nullptr;
    hardware.dst = shares_data ? hardware.src[3] : register_or_stand_in(instruction.defs[0], 4);
  }
  if (opcode.has(isa::flag::carry_out) && instruction.defs.size() > 1)
    hardware.carry = register_or_stand_in(instruction.defs[1], 5);
  hardware.encoding = isa::shortest_encoding(hardware);
  return result;
}

std::string_view broken_shape(const Instruction& instruction) {
  const isa::OpInfo& opcode = isa::info(instruction.op);
  const size_t count = instruction.operands.size();
  const size_t implied = opcode.has(isa::flag::tied) + opcode.has(isa::flag::reads_scc | isa::flag::reads_m0);
  if (opcode.format == isa::Format::Mimg) return count > 4 ? "" : "an image instruction has an address";
  if (implied != 0 && count != opcode.source_count + implied) return "accumulator, SCC and M0 follow the sources";
  if (count < opcode.source_count) return "every source has an operand";
  const auto extra = instruction.operands.subspan(opcode.source_count + implied);
  return std::ranges::all_of(extra, &Operand::is_absent) ? "" : "there are no more operands than sources";
}

std::string_view broken_size(const Instruction& instruction, const isa::Instruction& hardware) {
  for (unsigned i = 0; i < isa::info(instruction.op).source_count; ++i) {
    const Operand& operand = instruction.operands[i];
    if (!operand.is_absent() && !operand.is_constant() && operand.dwords() != isa::source_dwords(hardware, i))
      return "an operand has the size of its source";
  }
  // An atomic that returns into its data may name all of it.
  const Operand* tied = instruction.tied_operand();
  if (hardware.dst.present() && instruction.defs[0].dwords() != isa::result_dwords(hardware) &&
      (tied == nullptr || *tied != instruction.defs[0]))
    return "a definition has the size of the result";
  return {};
}

}  // namespace

isa::Instruction to_hardware(const Instruction& instruction) {
  const Translation result = translate(instruction);
  if (!result.broken.empty()) throw CompileError("{}: {}", name_of(instruction), result.broken);
  return result.hardware;
}

std::string_view broken_rule(const Instruction& instruction) {
  if (instruction.is_pseudo()) return {};
  if (const auto rule = broken_shape(instruction); !rule.empty()) return rule;
  const Translation result = translate(instruction);
  if (!result.broken.empty()) return result.broken;
  if (const auto rule = broken_size(instruction, result.hardware); !rule.empty()) return rule;
  return isa::broken_rule(result.hardware);
}

}  // namespace fossilstat::builtin::mir
