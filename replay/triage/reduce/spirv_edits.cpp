#include "replay/triage/reduce/spirv_edits.h"

#include <algorithm>
#include <array>
#include <set>
#include <spirv/unified1/spirv.hpp11>

namespace fossilstat::reducing {
namespace {

using enum spv::Op;
using Instruction = SpirvModule::Instruction;

bool is_any(const Instruction& instruction, std::initializer_list<spv::Op> ops) {
  return std::ranges::count(ops, spv::Op(instruction.opcode)) != 0;
}

uint32_t word_of(spv::Op op) { return static_cast<uint32_t>(op); }

bool has_type(const SpirvModule& module, const Instruction& instruction, std::initializer_list<spv::Op> types) {
  const Instruction* type = module.definition(instruction.type);
  return type != nullptr && is_any(*type, types);
}

// Whether a function computes it, and a constant could take its place.
bool is_plain_value(const SpirvModule& module, const Instruction& instruction) {
  return instruction.in_function && !is_any(instruction, {OpFunction, OpFunctionParameter}) &&
         has_type(module, instruction,
                  {OpTypeBool, OpTypeInt, OpTypeFloat, OpTypeVector, OpTypeMatrix, OpTypeArray, OpTypeStruct});
}

Words zero_for(const Instruction& value) { return {word_of(OpConstantNull), value.type, value.result}; }

template <class Test>
std::vector<Edit> removals(const SpirvModule& module, Test test) {
  std::vector<Edit> edits;
  for (size_t at = 0; at < module.instructions().size(); ++at) {
    if (test(module.instructions()[at])) edits.push_back({at, at + 1});
  }
  return edits;
}

// The first instruction from `at` on that passes, or the end.
template <class Test>
size_t find_from(const SpirvModule& module, size_t at, Test test) {
  while (at < module.instructions().size() && !test(module.instructions()[at])) ++at;
  return at;
}

std::vector<Edit> debug_information(const SpirvModule& module) {
  return removals(module, [&](const Instruction& instruction) {
    const bool is_non_semantic = is_any(instruction, {OpExtInst}) && has_type(module, instruction, {OpTypeVoid});
    return is_non_semantic || is_any(instruction, {OpSource, OpSourceContinued, OpSourceExtension, OpString, OpName,
                                                   OpMemberName, OpLine, OpNoLine, OpModuleProcessed});
  });
}

std::vector<Edit> entry_points(const SpirvModule& module) {
  std::vector<Edit> edits = removals(module, [](const Instruction& each) { return is_any(each, {OpEntryPoint}); });
  if (edits.size() == 1) edits.clear();
  return edits;
}

// A body becomes a bare return.
std::vector<Edit> function_bodies(const SpirvModule& module) {
  const std::vector<Instruction>& all = module.instructions();
  std::vector<Edit> edits;
  for (size_t at = 0; at < all.size(); ++at) {
    if (!is_any(all[at], {OpFunction})) continue;
    const size_t label = find_from(module, at, [](const Instruction& each) { return is_any(each, {OpLabel}); });
    const size_t end = find_from(module, at, [](const Instruction& each) { return is_any(each, {OpFunctionEnd}); });
    if (label + 2 >= end) continue;
    Edit edit{label + 1, end, {{word_of(OpReturn)}}};
    if (!has_type(module, all[at], {OpTypeVoid})) {
      const size_t value = find_from(module, label + 1, [](const Instruction& each) { return each.result != 0; });
      if (value >= end) continue;
      edit.instead = {{word_of(OpReturnValue), all[value].result}};
      edit.constants = {{word_of(OpConstantNull), all[at].type, all[value].result}};
    }
    edits.push_back(std::move(edit));
  }
  return edits;
}

// An if, a switch or a loop becomes a jump to what follows it. What it computed for later code becomes zero.
std::vector<Edit> constructs(const SpirvModule& module) {
  const std::vector<Instruction>& all = module.instructions();
  std::vector<Edit> edits;
  for (size_t at = 0, block = 0; at < all.size(); ++at) {
    if (is_any(all[at], {OpLabel})) block = at;
    if (!is_any(all[at], {OpSelectionMerge, OpLoopMerge}) || all[at].words.size() < 2) continue;
    const Instruction* merge = module.definition(all[at].words[1]);
    if (merge == nullptr || merge < &all[at]) continue;
    Edit edit{is_any(all[at], {OpLoopMerge}) ? block + 1 : at,
              find_from(module, merge - all.data() + 1, [](const Instruction& each) { return !is_any(each, {OpPhi}); }),
              {{word_of(OpBranch), merge->result}, merge->words}};
    for (size_t inner = edit.begin; inner < edit.end; ++inner) {
      if (is_plain_value(module, all[inner])) edit.constants.push_back(zero_for(all[inner]));
    }
    edits.push_back(std::move(edit));
  }
  return edits;
}

// Stores, barriers, calls and their like.
std::vector<Edit> effects(const SpirvModule& module) {
  return removals(module, [&](const Instruction& instruction) {
    if (is_any(instruction, {OpFunctionCall})) return has_type(module, instruction, {OpTypeVoid});
    const bool is_control_flow = instruction.opcode >= word_of(OpPhi) && instruction.opcode <= word_of(OpUnreachable);
    return instruction.in_function && instruction.result == 0 && !is_control_flow &&
           !is_any(instruction, {OpFunctionEnd, OpTerminateInvocation, OpIgnoreIntersectionKHR, OpTerminateRayKHR,
                                 OpEmitMeshTasksEXT});
  });
}

// Where a store only keeps its branch alive, a barrier does so too, and needs no resource and no address.
std::vector<Edit> effects_to_barriers(const SpirvModule& module) {
  const std::vector<Instruction>& all = module.instructions();
  const size_t integer = find_from(module, 0, [](const Instruction& each) {
    return is_any(each, {OpTypeInt}) && each.words.size() > 2 && each.words[2] == 32;
  });
  if (integer == all.size()) return {};
  const uint32_t scope = module.unused_id(), semantics = scope + 1;
  const auto ordering = spv::MemorySemanticsMask::AcquireRelease | spv::MemorySemanticsMask::UniformMemory;
  std::vector<Edit> edits = effects(module);
  std::erase_if(edits, [&](const Edit& edit) { return is_any(all[edit.begin], {OpMemoryBarrier}); });
  for (Edit& edit : edits) {
    edit.instead = {{word_of(OpMemoryBarrier), scope, semantics}};
    edit.constants = {{word_of(OpConstant), all[integer].result, scope, static_cast<uint32_t>(spv::Scope::Device)},
                      {word_of(OpConstant), all[integer].result, semantics, static_cast<uint32_t>(ordering)}};
  }
  return edits;
}

std::vector<Edit> values_to_zero(const SpirvModule& module) {
  std::vector<Edit> edits = removals(module, [&](const Instruction& each) { return is_plain_value(module, each); });
  for (Edit& edit : edits) edit.constants = {zero_for(module.instructions()[edit.begin])};
  return edits;
}

std::vector<Edit> conditions_to_true(const SpirvModule& module) {
  std::vector<Edit> edits = values_to_zero(module);
  std::erase_if(edits,
                [&](const Edit& edit) { return !has_type(module, module.instructions()[edit.begin], {OpTypeBool}); });
  for (Edit& edit : edits) edit.constants[0][0] = word_of(OpConstantTrue);
  return edits;
}

// A constant lets the compiler fold away the code that matters. This cuts a chain short and keeps it unknown: a value
// gives way to the first of its type in its block, or else to an operand of its type.
std::vector<Edit> values_to_earlier(const SpirvModule& module, bool to_operand) {
  std::vector<Edit> edits;
  std::map<uint32_t, uint32_t> first_of_type;
  for (size_t at = 0; at < module.instructions().size(); ++at) {
    const Instruction& value = module.instructions()[at];
    if (is_any(value, {OpLabel})) first_of_type.clear();
    if (!is_plain_value(module, value)) continue;
    uint32_t earlier = to_operand ? value.result : first_of_type.emplace(value.type, value.result).first->second;
    for (const size_t place : to_operand ? operand_places(value) : std::vector<size_t>()) {
      const Instruction* operand = module.definition(value.words[place]);
      if (operand == nullptr || operand >= &value || operand->type != value.type || !operand->in_function ||
          is_any(*operand, {OpFunction})) {
        continue;
      }
      earlier = operand->result;
      break;
    }
    if (earlier != value.result) edits.push_back({.begin = at, .end = at + 1, .stand_in = earlier});
  }
  return edits;
}

// For when pruning takes too much, as with a crash on reading code that is never run.
std::vector<Edit> unused_results(const SpirvModule& module) {
  std::set<uint32_t> used;
  for (const Instruction& instruction : module.instructions()) {
    if (is_any(instruction, {OpName, OpMemberName, OpDecorate, OpMemberDecorate})) continue;
    used.insert(instruction.type);
    for (const size_t place : operand_places(instruction)) used.insert(instruction.words[place]);
    if (is_any(instruction, {OpEntryPoint})) used.insert(instruction.words.begin(), instruction.words.end());
  }
  return removals(module, [&](const Instruction& each) {
    return each.result != 0 && !used.contains(each.result) && !is_any(each, {OpFunction, OpFunctionParameter, OpLabel});
  });
}

// Only those that a module can do without, whatever its pipeline.
std::vector<Edit> decorations(const SpirvModule& module) {
  using enum spv::Decoration;
  constexpr std::array optional = {RelaxedPrecision, SpecId,   NoPerspective, Centroid,    Invariant,     Restrict,
                                   Volatile,         Coherent, NonWritable,   NonReadable, NoContraction, NonUniform};
  return removals(module, [&](const Instruction& each) {
    const size_t place = is_any(each, {OpDecorate}) ? 2 : 3;
    return is_any(each, {OpDecorate, OpMemberDecorate}) && place < each.words.size() &&
           std::ranges::count(optional, spv::Decoration(each.words[place])) != 0;
  });
}

std::vector<Edit> capabilities(const SpirvModule& module) {
  return removals(module, [](const Instruction& each) {
    const bool is_shader = each.words == Words{word_of(OpCapability), static_cast<uint32_t>(spv::Capability::Shader)};
    return is_any(each, {OpCapability, OpExtension}) && !is_shader;
  });
}

}  // namespace

std::span<const EditKind> edit_kinds() {
  static constexpr std::array<EditKind, 13> kinds = {{
      {"debug information", debug_information},
      {"entry points", entry_points},
      {"function bodies", function_bodies},
      {"branches and loops", constructs},
      {"stores and calls", effects},
      {"values", values_to_zero},
      {"conditions", conditions_to_true},
      {"repeated work", [](const SpirvModule& module) { return values_to_earlier(module, false); }},
      {"chains of values", [](const SpirvModule& module) { return values_to_earlier(module, true); }},
      {"barriers for stores", effects_to_barriers},
      {"decorations", decorations},
      {"unused results", unused_results},
      {"capabilities", capabilities},
  }};
  return kinds;
}

}  // namespace fossilstat::reducing
