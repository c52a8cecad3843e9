#include <fmt/core.h>

#include "compiler/builtin/mir/fields.h"
#include "compiler/builtin/mir/text.h"

namespace fossilstat::builtin::mir {
namespace {

char file_letter(bool is_vector) { return is_vector ? 'v' : 's'; }

std::string register_text(isa::Reg reg, unsigned dwords) {
  for (const NamedRegister& named : named_registers)
    if (named.reg == reg && named.dwords == dwords) return std::string(named.name);
  if (dwords == 1) return fmt::format("{}{}", file_letter(reg.is_vgpr()), reg.index());
  return fmt::format("{}[{}:{}]", file_letter(reg.is_vgpr()), reg.index(), reg.index() + dwords - 1);
}

std::string constant_text(const Operand& operand) {
  const bool wide = operand.dwords() == 2;
  const int64_t value = wide ? static_cast<int64_t>(operand.bits) : static_cast<int32_t>(operand.bits);
  const std::string digits = value >= -16 && value <= 255 ? std::to_string(value) : fmt::format("{:#x}", operand.bits);
  return wide ? digits + "L" : digits;
}

std::string operand_text(const Operand& operand, bool is_definition) {
  const std::string rc = fmt::format(":{}{}", file_letter(operand.is_vgpr()), operand.dwords());
  switch (operand.kind) {
    case Operand::Kind::Absent: return "_";
    case Operand::Kind::Constant: return constant_text(operand);
    case Operand::Kind::Undefined: return "undef" + rc;
    case Operand::Kind::Register: return register_text(operand.reg, operand.dwords());
    case Operand::Kind::Temp: break;
  }
  return fmt::format("%{}{}{}", operand.id(), is_definition ? rc : "",
                     operand.reg.present() ? "@" + register_text(operand.reg, operand.dwords()) : "");
}

// Copies that needed no instruction are gone from final code, and with them the definitions of their temps.
std::string text_on_registers(Instruction instruction) {
  std::vector<Operand> defs(instruction.defs.begin(), instruction.defs.end());
  std::vector<Operand> operands(instruction.operands.begin(), instruction.operands.end());
  instruction.defs = defs;
  instruction.operands = operands;
  for (const auto list : {instruction.defs, instruction.operands})
    for (Operand& operand : list)
      if (operand.is_temp()) operand = physical(operand.reg, operand.dwords());
  return to_text(instruction);
}

std::string block_list(std::string_view name, const BlockList& blocks) {
  std::string text;
  for (const BlockId block : blocks) text += (text.empty() ? fmt::format(" {}=", name) : ",") + std::to_string(block);
  return text;
}

std::string block_heading(const Block& block, size_t index) {
  std::string text = fmt::format("b{}:{}{}", index, block_list("linear", block.linear_predecessors),
                                 block_list("logical", block.logical_predecessors));
  if (block.loop_depth != 0) text += fmt::format(" loops={}", block.loop_depth);
  if (block.uniform_depth != 0) text += fmt::format(" uniform={}", block.uniform_depth);
  if (block.divergent_depth != 0) text += fmt::format(" divergent={}", block.divergent_depth);
  return text + (block.leaves_iteration ? " leaves_iteration\n" : "\n");
}

}  // namespace

std::string to_text(const Instruction& instruction) {
  std::string text;
  for (const Operand& def : instruction.defs) text += (text.empty() ? "" : ", ") + operand_text(def, true);
  if (!text.empty()) text += " = ";
  text += name_of(instruction);
  for (const Operand& operand : instruction.operands)
    text += (&operand == instruction.operands.data() ? " " : ", ") + operand_text(operand, false);
  for (const Field& field : fields()) {
    const int64_t value = field.get(instruction);
    if (value == field.get(Instruction())) continue;
    text += fmt::format(" {}", field.name);
    if (static_cast<uint64_t>(value) < field.words.size())
      text += fmt::format("={}", field.words[value]);
    else if (!field.is_flag)
      text += fmt::format("={}", value);
  }
  return text;
}

std::string to_text(const Program& program) {
  const bool structured = program.form == Form::Structured;
  std::string text(word_for(program.info.stage));
  if (is_dispatched(program.info.stage) || is_merged(program.info.stage))
    for (const uint32_t size : program.info.workgroup_size) text += fmt::format(" {}", size);
  if (program.info.target.wave_size == 32) text += " wave32";
  if (!structured) text += fmt::format(" {}", form_words[static_cast<unsigned>(program.form)]);
  text += '\n';
  for (size_t index = 0; index < program.blocks.size(); ++index) {
    if (!structured) text += block_heading(program.blocks[index], index);
    unsigned depth = structured ? 0 : 1;
    for (const Instruction* instruction : program.blocks[index].instructions) {
      const Pseudo marker = instruction->pseudo;
      if (depth > 0 && (marker == Pseudo::Else || marker == Pseudo::EndIf || marker == Pseudo::EndLoop)) --depth;
      text += std::string(2 * depth, ' ');
      text += (program.form == Form::Hardware ? text_on_registers(*instruction) : to_text(*instruction)) + '\n';
      if (marker == Pseudo::If || marker == Pseudo::Else || marker == Pseudo::Loop) ++depth;
    }
  }
  return text;
}

}  // namespace fossilstat::builtin::mir
