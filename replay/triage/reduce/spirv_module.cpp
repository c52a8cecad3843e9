#include <algorithm>
#include <numeric>
#include <set>
#include <spirv/unified1/spirv.hpp11>
#include <utility>

#include "core/spirv.h"
#include "replay/triage/reduce/spirv_edits.h"

namespace fossilstat::reducing {
namespace {

using enum spv::Op;
using Instruction = SpirvModule::Instruction;

// It lives as long as the id that it starts with.
bool is_annotation(const Instruction& instruction) {
  switch (spv::Op(instruction.opcode)) {
    case OpName:
    case OpMemberName:
    case OpDecorate:
    case OpMemberDecorate:
    case OpDecorateString:
    case OpMemberDecorateString:
    case OpExecutionMode: return instruction.words.size() > 2;
    default: return false;
  }
}

bool has_effect(const Instruction& instruction) {
  const auto op = spv::Op(instruction.opcode);
  return instruction.result == 0 || op == OpLabel || op == OpFunctionParameter || op == OpFunctionCall ||
         (op >= OpAtomicExchange && op <= OpAtomicXor) || op == OpAtomicFAddEXT;
}

// The variables of an entry point come after its name.
size_t interface_start(const Words& words) {
  size_t at = 3;
  while (at < words.size() && words[at] >> 24 != 0) ++at;
  return std::min(at + 1, words.size());
}

void append_instruction(Words& code, const Words& words) {
  code.push_back(static_cast<uint32_t>(words.size()) << 16 | (words[0] & 0xffff));
  code.insert(code.end(), words.begin() + 1, words.end());
}

}  // namespace

std::vector<size_t> operand_places(const Instruction& instruction) {
  const size_t size = instruction.words.size();
  size_t first = 1 + (instruction.type != 0 ? 1 : 0) + (instruction.result != 0 ? 1 : 0);
  size_t count = size;
  const auto op = spv::Op(instruction.opcode);
  switch (op) {
    case OpCapability:
    case OpExtension:
    case OpExtInstImport:
    case OpMemoryModel:
    case OpString:
    case OpSourceExtension:
    case OpModuleProcessed:
    case OpTypeInt:
    case OpTypeFloat:
    case OpConstant:
    case OpSpecConstant: count = 0; break;
    case OpTypeVector:
    case OpTypeMatrix:
    case OpTypeImage:
    case OpCompositeExtract:
    case OpArrayLength:
    case OpSelectionMerge:
    case OpLine: count = 1; break;
    case OpCompositeInsert:
    case OpVectorShuffle:
    case OpLoopMerge: count = 2; break;
    case OpEntryPoint: first = 2, count = 1; break;
    case OpTypePointer:
    case OpVariable:
    case OpFunction: ++first; break;
    default: break;
  }
  std::vector<size_t> places(std::min(count, size - std::min(first, size)));
  std::iota(places.begin(), places.end(), first);
  if (op == OpExtInst) std::erase(places, first + 1);
  return places;
}

SpirvModule::SpirvModule(const Words& code) {
  bool in_function = false;
  const auto add = [&](uint32_t opcode, std::span<const uint32_t> operands) {
    bool has_result = false, has_type = false;
    spv::HasResultAndType(spv::Op(opcode), &has_result, &has_type);
    in_function |= spv::Op(opcode) == OpFunction;
    Instruction instruction{.opcode = opcode, .in_function = in_function, .words = {opcode}};
    instruction.words.insert(instruction.words.end(), operands.begin(), operands.end());
    if (has_result && operands.size() > (has_type ? 1 : 0)) {
      instruction.type = has_type ? operands[0] : 0;
      instruction.result = operands[has_type ? 1 : 0];
      definitions_[instruction.result] = instructions_.size();
    }
    instructions_.push_back(std::move(instruction));
  };
  if (has_spirv_header(code) && walk_spirv(code, add)) {
    header_.assign(code.begin(), code.begin() + spirv_header_words);
  } else {
    header_ = code;
    instructions_.clear();
    definitions_.clear();
  }
}

const Instruction* SpirvModule::definition(uint32_t id) const {
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? nullptr : &instructions_[found->second];
}

Words SpirvModule::with(std::span<const Edit> edits) const {
  std::vector<const Edit*> made;
  std::map<uint32_t, uint32_t> stand_ins;
  std::set<Words> constants;
  for (const Edit& edit : edits) {
    if (!made.empty() && edit.begin < made.back()->end) continue;
    made.push_back(&edit);
    constants.insert(edit.constants.begin(), edit.constants.end());
    // A stand-in comes before what it stands for, so its own is known by now.
    const auto further = stand_ins.find(edit.stand_in);
    if (edit.stand_in != 0)
      stand_ins[instructions_[edit.begin].result] = further != stand_ins.end() ? further->second : edit.stand_in;
  }

  Words code = header_;
  bool declared = false;
  auto next = made.begin();
  for (size_t at = 0; at < instructions_.size();) {
    const Instruction& instruction = instructions_[at];
    if (instruction.in_function && !std::exchange(declared, true)) {
      for (const Words& constant : constants) append_instruction(code, constant);
    }
    if (next != made.end() && (*next)->begin == at) {
      for (const Words& words : (*next)->instead) append_instruction(code, words);
      at = (*next++)->end;
      continue;
    }
    Words words = instruction.words;
    for (const size_t place : instruction.in_function ? operand_places(instruction) : std::vector<size_t>()) {
      if (const auto other = stand_ins.find(words[place]); other != stand_ins.end()) words[place] = other->second;
    }
    append_instruction(code, words);
    ++at;
  }

  // What is said of an id must go with it.
  const SpirvModule edited(code);
  code = header_;
  constexpr size_t bound_place = 3;
  if (!edits.empty()) code[bound_place] = std::max(code[bound_place], edited.unused_id());
  for (const Instruction& instruction : edited.instructions_) {
    const Instruction* target = is_annotation(instruction) ? edited.definition(instruction.words[1]) : &instruction;
    const Instruction* was = is_annotation(instruction) ? definition(instruction.words[1]) : target;
    if (target != nullptr && was != nullptr && target->opcode == was->opcode)
      append_instruction(code, instruction.words);
  }
  return code;
}

// Mark and sweep. A literal that looks like an id only keeps something that could have gone.
std::vector<bool> SpirvModule::needed_instructions() const {
  std::vector<bool> needed(instructions_.size());
  std::vector<size_t> waiting;
  const auto need = [&](size_t at) {
    if (!needed[at]) waiting.push_back(at);
    needed[at] = true;
  };
  const auto need_id = [&](uint32_t id) {
    if (const auto found = definitions_.find(id); found != definitions_.end()) need(found->second);
  };
  for (size_t at = 0; at < instructions_.size() && !instructions_[at].in_function; ++at) {
    const Words& words = instructions_[at].words;
    if (instructions_[at].result == 0 && !is_annotation(instructions_[at])) need(at);
    const bool sets_workgroup_size = spv::Op(words[0]) == OpDecorate && words.size() == 4 &&
                                     spv::Decoration(words[2]) == spv::Decoration::BuiltIn &&
                                     spv::BuiltIn(words[3]) == spv::BuiltIn::WorkgroupSize;
    if (sets_workgroup_size) need_id(words[1]);
  }
  while (!waiting.empty()) {
    size_t at = waiting.back();
    waiting.pop_back();
    const Instruction& instruction = instructions_[at];
    need_id(instruction.type);
    for (const size_t place : operand_places(instruction)) {
      const Instruction* used = definition(instruction.words[place]);
      // Only a literal can lead from outside a function into one.
      if (used != nullptr && (instruction.in_function || !used->in_function || spv::Op(used->opcode) == OpFunction))
        need_id(used->result);
    }
    if (spv::Op(instruction.opcode) != OpFunction) continue;
    while (++at < instructions_.size() && spv::Op(instructions_[at].opcode) != OpFunction) {
      if (has_effect(instructions_[at])) need(at);
    }
  }
  // Nor may a literal keep a part of a function that goes.
  for (size_t at = 0, function = 0; at < instructions_.size(); ++at) {
    if (spv::Op(instructions_[at].opcode) == OpFunction) function = at;
    if (instructions_[at].in_function && !needed[function]) needed[at] = false;
  }
  return needed;
}

Words SpirvModule::pruned() const {
  const std::vector<bool> needed = needed_instructions();
  const auto is_gone = [&](uint32_t id) { return !definitions_.contains(id) || !needed[definitions_.at(id)]; };
  Words code = header_;
  for (size_t at = 0; at < instructions_.size(); ++at) {
    Words words = instructions_[at].words;
    if (is_annotation(instructions_[at]) ? is_gone(words[1]) : !needed[at]) continue;
    if (spv::Op(words[0]) == OpEntryPoint) {
      const auto variables = words.begin() + static_cast<ptrdiff_t>(interface_start(words));
      words.erase(std::remove_if(variables, words.end(), is_gone), words.end());
    }
    append_instruction(code, words);
  }
  return code;
}

}  // namespace fossilstat::reducing
