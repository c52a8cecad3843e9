#include "compiler/builtin/spirv/module.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "compiler/builtin/spirv/additions.h"
#include "core/error.h"
#include "core/spirv.h"

namespace fossilstat::builtin::spirv {
namespace {

constexpr size_t max_decorations = 1 << 22;

bool ends_block(uint32_t opcode) {
  switch (opcode) {
    case spv::OpBranch:
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpReturn:
    case spv::OpReturnValue:
    case spv::OpKill:
    case spv::OpTerminateInvocation:
    case spv::OpUnreachable:
    case spv::OpIgnoreIntersectionKHR:
    case spv::OpTerminateRayKHR:
    case spv::OpEmitMeshTasksEXT: return true;
    default: return false;
  }
}

void check_framing(Words words) {
  require(has_spirv_header(words), "it does not begin with a header");
  if (words.size() > max_module_words) throw CompileError("a SPIR-V module is larger than 64 MiB");
  const uint32_t major = words[1] >> 16;
  const uint32_t minor = words[1] >> 8 & 0xff;
  if (major != 1 || minor > 6) throw Unsupported("SPIR-V version {}.{}", major, minor);
  if (words[3] > max_id_bound) throw CompileError("a SPIR-V module has more than {} ids", max_id_bound);
  require(walk_spirv(words, [](uint32_t, Words) {}), "an instruction's length is wrong");
}

Decoration decoration_at(Instruction instruction, uint32_t word, uint32_t member) {
  return {member, instruction[word], word + 1 < instruction.size() ? instruction[word + 1] : 0};
}

}  // namespace

void malformed(std::string_view what) { throw CompileError("malformed SPIR-V: {}", what); }

std::string_view Instruction::text(uint32_t word) const {
  const Words rest = from(word);
  const auto* start = reinterpret_cast<const char*>(rest.data());
  const size_t length = strnlen(start, rest.size_bytes());
  require(length < rest.size_bytes(), "a string has no end");
  return {start, length};
}

Module::Module(Words words) {
  check_framing(words);
  indices_.resize(words[3]);
  entries_.reserve(std::min<size_t>(words[3], words.size() / 2));
  std::vector<Instruction> annotations;
  const Instruction end(words.data() + words.size());
  for (Instruction at(words.data() + spirv_header_words); at != end; at = at.next()) {
    if (at.opcode() == spv::OpFunction) {
      at = read_function(at, end);
    } else {
      read_global(at, annotations);
    }
  }
  read_annotations(annotations);
}

Id result_of(Instruction instruction) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(static_cast<spv::Op>(instruction.opcode()), &has_result, &has_type);
  switch (instruction.opcode()) {
    case newer::op_type_untyped_pointer:
    case newer::op_type_buffer: has_result = true; break;
    case newer::op_untyped_variable:
    case newer::op_untyped_access_chain:
    case newer::op_untyped_in_bounds_access_chain:
    case newer::op_untyped_ptr_access_chain:
    case newer::op_untyped_in_bounds_ptr_access_chain:
    case newer::op_untyped_array_length:
    case newer::op_fma:
    case newer::op_constant_composite_replicate:
    case newer::op_spec_constant_composite_replicate:
    case newer::op_composite_construct_replicate:
    case newer::op_buffer_pointer:
    case newer::op_untyped_image_texel_pointer:
    case newer::op_constant_size_of: has_result = has_type = true; break;
    default: break;
  }
  if (!has_result) return 0;
  const Id id = instruction[has_type ? 2 : 1];
  require(id != 0, "an id is out of bounds");
  return id;
}

void Module::define(Instruction instruction) {
  const Id id = result_of(instruction);
  if (id == 0) return;
  require(id < indices_.size(), "an id is out of bounds");
  require(indices_[id] == 0, "an id is defined twice");
  entries_.push_back({instruction});
  indices_[id] = entries_.size();
}

void Module::read_global(Instruction instruction, std::vector<Instruction>& annotations) {
  define(instruction);
  switch (instruction.opcode()) {
    case spv::OpCapability: capabilities_.push_back(instruction[1]); break;
    case spv::OpEntryPoint: {
      const std::string_view name = instruction.text(3);
      entry_points_.push_back({instruction[1], instruction[2], name, instruction.from(4 + name.size() / 4)});
      break;
    }
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId: execution_modes_.push_back(instruction); break;
    case spv::OpDecorate:
    case spv::OpDecorateId:
    case spv::OpMemberDecorate:
    case newer::op_member_decorate_id:
    case spv::OpGroupDecorate:
    case spv::OpGroupMemberDecorate: annotations.push_back(instruction); break;
    case spv::OpLabel: malformed("a block is outside any function");
    case spv::OpNop:
    case spv::OpSource:
    case spv::OpSourceContinued:
    case spv::OpSourceExtension:
    case spv::OpName:
    case spv::OpMemberName:
    case spv::OpString:
    case spv::OpLine:
    case spv::OpNoLine:
    case spv::OpModuleProcessed:
    case spv::OpExtension:
    case spv::OpExtInstImport:
    case spv::OpExtInst:  // Only those without meaning may stand here.
    case newer::op_ext_inst_with_forward_refs:
    case spv::OpMemoryModel:
    case spv::OpDecorationGroup:
    case spv::OpDecorateString:
    case spv::OpMemberDecorateString: break;
    default: globals_.push_back(instruction);
  }
}

// Returns the OpFunctionEnd.
Instruction Module::read_function(Instruction first, Instruction end) {
  define(first);
  for (Instruction at = first.next(); at != end; at = at.next()) {
    switch (at.opcode()) {
      case spv::OpFunctionEnd: return at;
      case spv::OpLabel: at = read_block(at, end); break;
      case spv::OpFunctionParameter:
      case spv::OpExtInst:
      case newer::op_ext_inst_with_forward_refs:
      case spv::OpNop:
      case spv::OpLine:
      case spv::OpNoLine: define(at); break;
      default: malformed("an instruction is outside any block");
    }
  }
  malformed("a function has no end");
}

// Returns the terminator.
Instruction Module::read_block(Instruction label, Instruction end) {
  define(label);
  entries_.back().link = blocks_.size();
  Block block{label, label};
  for (Instruction at = label.next(); at != end; at = at.next()) {
    const uint32_t opcode = at.opcode();
    if (opcode == spv::OpLabel || opcode == spv::OpFunction || opcode == spv::OpFunctionEnd) break;
    if (ends_block(opcode)) {
      block.terminator = at;
      blocks_.push_back(block);
      return at;
    }
    if (opcode == spv::OpSelectionMerge || opcode == spv::OpLoopMerge) block.merge = at[1];
    if (opcode == spv::OpSelectionMerge) block.control = at[2];
    if (opcode == spv::OpLoopMerge) {
      block.continue_target = at[2];
      block.control = at[3];
    }
    define(at);
    trace_pointers(at);
  }
  malformed("a block has no terminator");
}

Module::Entry* Module::root_of(Id pointer) {
  if (pointer >= indices_.size() || indices_[pointer] == 0) return nullptr;
  Entry& entry = entries_[indices_[pointer] - 1];
  switch (entry.definition.opcode()) {
    case spv::OpVariable:
    case spv::OpFunctionParameter: return &entry;
    case spv::OpLabel: return nullptr;
    default: return entry.link == 0 ? nullptr : &entries_[entry.link - 1];
  }
}

// Blocks follow their dominators, so one pass sees every pointer after the one that it is made from.
void Module::trace_pointers(Instruction instruction) {
  switch (instruction.opcode()) {
    case spv::OpFunctionCall:
      for (const Id argument : instruction.from(4)) {
        if (Entry* root = root_of(argument)) root->is_passed = true;
      }
      break;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpCopyObject: {
      Entry* root = root_of(instruction[3]);
      if (root == nullptr) break;
      entries_.back().link = root - entries_.data() + 1;
      for (const Id index : instruction.from(4)) {
        if (index < indices_.size() && indices_[index] != 0 && definition(index).opcode() == spv::OpConstant) continue;
        root->is_indexed = true;
        indexes_parameters_ |= root->definition.opcode() == spv::OpFunctionParameter;
      }
      break;
    }
    default: break;
  }
}

void Module::read_annotations(const std::vector<Instruction>& annotations) {
  std::vector<std::pair<uint32_t, Decoration>> found;
  std::unordered_map<Id, std::vector<Decoration>> groups;
  const auto add = [&](Id id, Decoration decoration) {
    // An instruction that is newer than our headers has no entry, and is refused if it is reached.
    if (id >= indices_.size() || indices_[id] == 0) return;
    if (found.size() == max_decorations) throw CompileError("a SPIR-V module has too many decorations");
    found.emplace_back(index_of(id), decoration);
    if (definition(id).opcode() == spv::OpDecorationGroup) groups[id].push_back(decoration);
  };
  for (const Instruction at : annotations) {
    if (at.opcode() == spv::OpDecorate || at.opcode() == spv::OpDecorateId) {
      add(at[1], decoration_at(at, 2, Decoration::whole));
    } else if (at.opcode() == spv::OpMemberDecorate || at.opcode() == newer::op_member_decorate_id) {
      add(at[1], decoration_at(at, 3, at[2]));
    } else {
      const bool of_members = at.opcode() == spv::OpGroupMemberDecorate;
      for (uint32_t word = 2; word < at.size(); word += of_members ? 2 : 1) {
        require(definition(at[word]).opcode() != spv::OpDecorationGroup, "a group decorates a group");
        for (const Decoration& decoration : groups[at[1]]) {
          add(at[word], {of_members ? at[word + 1] : Decoration::whole, decoration.kind, decoration.literal});
        }
      }
    }
  }

  std::stable_sort(found.begin(), found.end(),
                   [](const auto& left, const auto& right) { return left.first < right.first; });
  for (const auto& [index, decoration] : found) {
    Entry& entry = entries_[index];
    if (entry.decoration_count++ == 0) entry.first_decoration = decorations_.size();
    if (decoration.member == Decoration::whole) entry.decorations.add(decoration.kind);
    decorations_.push_back(decoration);
  }
}

const Block& Module::block(Id label) const {
  const Entry& entry = entries_[index_of(label)];
  require(entry.definition.opcode() == spv::OpLabel, "a branch's target is no label");
  return blocks_[entry.link];
}

std::span<const Decoration> Module::all_decorations(Id id) const {
  const Entry& entry = entries_[index_of(id)];
  return std::span(decorations_).subspan(entry.first_decoration, entry.decoration_count);
}

std::optional<uint32_t> Module::literal(Id id, spv::Decoration kind) const {
  if (!decorations(id).has(kind)) return std::nullopt;
  for (const Decoration& decoration : all_decorations(id)) {
    if (decoration.kind == kind && decoration.member == Decoration::whole) return decoration.literal;
  }
  return std::nullopt;
}

bool Module::is_indexed(Id variable) const {
  const Entry& entry = entries_[index_of(variable)];
  return entry.is_indexed || (entry.is_passed && indexes_parameters_);
}

}  // namespace fossilstat::builtin::spirv
