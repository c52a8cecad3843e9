#include "compiler/builtin/combine/dataflow.h"

#include <algorithm>
#include <utility>

namespace fossilstat::builtin::combine {
namespace {

bool is_removed(const Instruction* instruction) { return instruction->op == Op::none && !instruction->is_pseudo(); }

}  // namespace

bool is_lanewise(const Instruction& instruction) {
  return instruction.is_valu() && !instruction.is(isa::Format::Vintrp) && !instruction.has(isa::flag::tied) &&
         instruction.encoding < isa::Encoding::Dpp && instruction.op != Op::v_readfirstlane_b32 &&
         instruction.op != Op::v_readlane_b32;
}

bool is_plain(const Instruction& instruction) {
  if (instruction.is_salu()) return instruction.defs.size() == 1;
  const isa::Modifiers& mods = instruction.mods;
  return is_lanewise(instruction) && instruction.encoding == isa::Encoding::Native && !mods.clamp &&
         mods.omod == isa::Omod::None && mods.op_sel == 0;
}

Draft::Draft(const Instruction& instruction) : Instruction(instruction) {
  std::ranges::copy(instruction.operands, storage_.begin());
  operands = std::span(storage_).first(instruction.operands.size());
}

void Draft::set_source(unsigned index, Source source) {
  storage_[index] = source.operand;
  mods.neg = (mods.neg & ~(1U << index)) | unsigned{source.neg} << index;
  mods.abs = (mods.abs & ~(1U << index)) | unsigned{source.abs} << index;
}

void Draft::become(Op other, std::initializer_list<Source> sources) {
  op = other;
  mods.neg = mods.abs = 0;
  operands = std::span(storage_).first(sources.size());
  for (unsigned i = 0; i < sources.size(); ++i) set_source(i, sources.begin()[i]);
}

Dataflow::Dataflow(mir::Program& program) : program_(program), temps_(program.temp_count()) {
  std::vector<uint32_t> loops = {0};
  uint32_t loop_count = 0;
  for (Instruction* instruction : program.body()) {
    if (instruction->pseudo == mir::Pseudo::Loop) loops.push_back(++loop_count);
    if (instruction->pseudo == mir::Pseudo::EndLoop) loops.pop_back();
    for (const Operand& operand : instruction->operands) {
      if (operand.is_temp()) ++temps_[operand.id()].uses;
    }
    if (instruction->defs.empty()) continue;
    TempInfo& result = temps_[instruction->defs[0].id()];
    result.producer = instruction;
    result.loop = loops.back();
  }
}

void Dataflow::release(std::span<const Operand> operands) {
  const auto drop = [&](std::span<const Operand> read) {
    for (const Operand& operand : read) {
      if (!operand.is_temp() || --temps_[operand.id()].uses != 0) continue;
      Instruction* writer = producer(operand);
      if (writer != nullptr && writer->defs.size() == 1 && !writer->is_phi() && !writer->has_side_effects()) {
        unread_.push_back(writer);
      }
    }
  };
  size_t next = unread_.size();
  for (drop(operands); next < unread_.size(); ++next) {
    drop(unread_[next]->operands);
    *unread_[next] = {};
  }
}

bool Dataflow::replace(Instruction& instruction, const Draft& draft) {
  if (!draft.is_legal()) return false;
  for (const Operand& operand : draft.operands) {
    if (operand.is_temp()) ++temps_[operand.id()].uses;
  }
  release(instruction.operands);
  std::span<Operand> operands = instruction.operands;
  if (operands.size() == draft.operands.size()) {
    std::ranges::copy(draft.operands, operands.begin());
  } else {
    operands = program_.store(draft.operands);
  }
  instruction = static_cast<const Instruction&>(draft);
  instruction.operands = operands;
  return true;
}

bool Dataflow::absorb(Instruction& producer, const Draft& draft, Instruction& user) {
  if (!replace(producer, draft)) return false;
  TempInfo& old_result = temps_[producer.defs[0].id()];
  TempInfo& result = temps_[user.defs[0].id()];
  result.producer = &producer;
  result.loop = old_result.loop;
  old_result.producer = nullptr;
  producer.defs[0] = user.defs[0];
  release(user.operands);
  user = {};
  unread_.push_back(&user);
  return true;
}

bool Dataflow::replace_with_copy(Instruction& instruction, Draft& draft, Instruction& producer) {
  const isa::Type type = isa::info(draft.op).sources[0];
  const auto is_literal = [&](const Operand& operand) {
    return operand.is_constant() && !isa::inline_constant(operand.bits, type);
  };
  if (!draft.is_valu() || isa::bytes(type) > 4 || std::ranges::count_if(draft.operands, is_literal) != 2) return false;
  Operand& source = *std::ranges::find_if(draft.operands, is_literal);
  const Operand literal = std::exchange(source, program_.make_temp(mir::s1));
  temps_.resize(program_.temp_count());
  if (!replace(instruction, draft)) return false;
  producer = *program_.create(mir::Pseudo::Copy, {source}, {literal});
  return true;
}

void Dataflow::sweep() {
  if (!unread_.empty()) std::erase_if(program_.body(), is_removed);
}

}  // namespace fossilstat::builtin::combine
