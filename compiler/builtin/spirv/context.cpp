#include "compiler/builtin/spirv/context.h"

#include <algorithm>

#include "core/error.h"

namespace fossilstat::builtin::spirv {

Context::Context(ir::Shader& shader, const Module& source, const ProgramInput& input, const StageInput& stage_input)
    : Maths(shader),
      module(source),
      program(input),
      stage(stage_input),
      info(shader.info),
      objects_(source.id_count()) {
  info.robustness = stage.robustness;
  // A module's ids are a fair guess at the size of all that follows.
  const size_t expected = std::min<size_t>(source.id_count(), 1 << 16);
  shader.instrs.reserve(2 * expected);
  shader.operand_pool.reserve(3 * expected);
  leaves_.reserve(2 * expected);
  b.reserve(expected);
  for (const SetLayout& layout : input.sets) sets.push_back(place_bindings(layout, sets.size()));
}

void Context::spend(uint64_t steps) {
  steps_ += steps;
  if (steps_ > max_translation_steps || b.shader().size() > max_shader_instructions) [[unlikely]] {
    throw CompileError("the shader is too large once its calls are inlined and its aggregates split");
  }
}

void Context::refuse(Id id, std::string reason) {
  spend(256);  // It came by an exception.
  objects_[module.index_of(id)] = {nullptr, static_cast<uint32_t>(refusals_.size()), Form::Refused};
  refusals_.push_back(std::move(reason));
}

void Context::misused(const Object& found, const char* what) const {
  if (found.form == Form::Refused) throw Unsupported("{}", refusals_[found.index]);
  malformed(what);
}

const Type& Context::type(Id id) const {
  const Object& found = object(id);
  if (found.form != Form::Type) misused(found, "an id is used as a type, and is none");
  return *found.type;
}

const Type& Context::type_of(Id value) const {
  const Object& found = object(value);
  if (found.form != Form::Data && found.form != Form::Pointer) misused(found, "an id is used as a value, and has none");
  return *found.type;
}

Type& Context::define_type(Id id, Type type) {
  Object& defined = objects_[module.index_of(id)];
  if (defined.form == Form::Type) return types_[defined.index];  // a pointer that was declared ahead
  defined = {&types_.emplace_back(std::move(type)), static_cast<uint32_t>(types_.size() - 1), Form::Type};
  return types_.back();
}

Values Context::leaves(Id id) {
  const Type& its_type = type_of(id);
  const Object& found = object(id);
  if (found.form == Form::Data) return Values(leaves_).subspan(found.index, its_type.leaves);
  pointer_as_leaves_ = pointer_leaves(*this, pointer(id));
  check_leaves(its_type, pointer_as_leaves_);
  return pointer_as_leaves_;
}

Components Context::numbers(Id id, Kind scalar) {
  require(type_of(id).scalar == scalar && scalar != Kind::Void, "an operand has the wrong type");
  return Components(leaves(id));
}

uint64_t Context::constant(Id id) {
  const std::optional<uint64_t> number = b.as_constant(integers(id)[0]);
  require(number.has_value(), "an operand must be a constant");
  return *number;
}

Pointer Context::pointer(Id id) {
  const Type& its_type = type_of(id);
  if (is_pointer(id)) {
    Pointer& known = pointers_[object(id).index];
    if (known.is_unplaced) place_shared(*this, known);
    return known;
  }
  require(its_type.kind == Kind::Pointer && its_type.leaves != 0, "an operand must be a pointer or an image");
  return pointer_from_leaves(*this, its_type, Components(leaves(id)));
}

void Context::check_leaves(const Type& type, Values values) {
  bool fits = values.size() == type.leaves;
  if (fits && type.bits != 0) {
    for (const Value value : values) fits &= b.type(value) == type.leaf_type();
  } else if (fits) {
    const std::vector<Leaf> expected = leaves_of(*this, type);
    for (size_t i = 0; i < values.size(); ++i) fits &= b.type(values[i]) == expected[i].type;
  }
  require(fits, "a result does not match its type");
}

void Context::define(Instruction in, Values values) {
  const Type& result = type(in[1]);
  check_leaves(result, values);
  Object& defined = objects_[module.index_of(in[2])];
  require(defined.form != Form::Type, "an id is defined twice");
  defined = {&result, static_cast<uint32_t>(leaves_.size()), Form::Data};
  leaves_.insert(leaves_.end(), values.begin(), values.end());
}

void Context::define(Instruction in, const Pointer& pointer) {
  const Type& result = type(in[1]);
  require(result.kind == Kind::Pointer || result.is_handle() || result.leaves == 0, "a result does not match its type");
  objects_[module.index_of(in[2])] = {&result, static_cast<uint32_t>(pointers_.size()), Form::Pointer};
  pointers_.push_back(pointer);
  if (module.decorations(in[2]).has(spv::DecorationNonUniform)) pointers_.back().flags |= ir::flag::non_uniform;
  spend(3);  // A pointer takes the room of many leaves.
}

void Context::define_copy(Instruction in, Id source) {
  if (object(source).form == Form::Pointer) return define(in, pointer(source));
  const Type& result = type(in[1]);
  check_leaves(result, leaves(source));
  objects_[module.index_of(in[2])] = {&result, object(source).index, Form::Data};
}

uint32_t Context::add_local_leaves(uint32_t count) {
  spend(count);
  leaf_variables.resize(leaf_variables.size() + count, no_value);
  return leaf_variables.size() - count;
}

}  // namespace fossilstat::builtin::spirv
