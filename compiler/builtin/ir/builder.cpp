#include "compiler/builtin/ir/builder.h"

#include <algorithm>
#include <array>
#include <bit>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/ir/range.h"
#include "compiler/builtin/ir/rules.h"
#include "core/error.h"

namespace fossilstat::builtin::ir {
namespace {

// A rule's result is built with rules too. This bounds the work that one instruction can cause.
constexpr unsigned max_rule_depth = 8;
constexpr size_t first_table_size = 128;

uint32_t hash_instruction(Op op, Type type, Values operands, Attributes attributes) {
  constexpr uint64_t mixer = 0x9e3779b97f4a7c15;
  uint64_t hash = static_cast<uint64_t>(op) | type.bits << 8 | type.count << 16 | uint64_t{attributes.imm} << 24;
  hash = (hash * mixer ^ attributes.aux) * mixer;
  for (const Value operand : operands) hash = ((hash >> 32 ^ hash) + operand) * mixer;
  return static_cast<uint32_t>(hash >> 32);
}

Type result_type(const Shader& shader, Op op, Type given, Values operands) {
  switch (info(op).result) {
    case ResultRule::None: return no_type;
    case ResultRule::Given: return given;
    case ResultRule::Bool: return b1;
    case ResultRule::Word: return b32;
    case ResultRule::Long: return b64;
    case ResultRule::First: return shader[operands[0]].type;
    case ResultRule::Second: return shader[operands[1]].type;
  }
  return given;
}

}  // namespace

Builder::Builder(Shader& shader, BuilderOptions options)
    : shader_(shader), options_(options), table_(first_table_size), scope_is_open_{1}, scopes_{0} {}

std::optional<uint64_t> Builder::as_constant(Value value) const {
  if (shader_[value].op != Op::Const) return std::nullopt;
  return shader_[value].constant();
}

Value Builder::constant(Type type, uint64_t bits) {
  if (type.is_tuple()) return vec(std::vector<Value>(type.count, constant(b32, bits)));
  bits &= width_mask(type.bits);
  return intern(Op::Const, type, {}, {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)});
}

Value Builder::real(Type type, double number) { return constant(type, encode_float(number, type.bits)); }

Value Builder::undef(Type type) { return intern(Op::Undef, type, {}, {}); }

Value Builder::emit(Op op, Type type, Values operands, Attributes attributes) {
  const int expected = info(op).operands;
  const auto is_missing = [&](Value operand) { return operand >= shader_.size(); };
  if ((expected != OpInfo::any && operands.size() != static_cast<size_t>(expected)) ||
      std::any_of(operands.begin(), operands.end(), is_missing)) {
    throw CompileError("{} lacks an operand", info(op).name);
  }
  type = result_type(shader_, op, type, operands);
  if (!reachable_) return undef(type);
  if (has_trait(op, trait::arithmetic)) return emit_arithmetic(op, type, operands, attributes.flags);
  if (op == Op::Ballot && as_constant(operands[0]) == 0) return constant(type, 0);
  if (op == Op::Vec) return vec(operands);
  if (op == Op::Extract) return extract(operands[0], attributes.imm);
  if ((op == Op::Terminate || op == Op::Demote) && as_constant(operands[0]) == 0) return undef(type);
  if (Instr{op, type, attributes.flags}.is_pure()) return intern(op, type, operands, attributes);
  return append(op, type, operands, attributes);
}

Value Builder::emit_arithmetic(Op op, Type type, Values given, uint8_t flags) {
  std::array<Value, 3> storage{};
  std::array<uint64_t, 3> constants{};
  size_t known = 0;
  size_t undefined = 0;
  for (size_t i = 0; i < given.size(); ++i) {
    const Instr& operand = shader_[storage[i] = given[i]];
    constants[i] = operand.constant();
    known += operand.op == Op::Const;
    undefined += operand.op == Op::Undef;
  }
  const Values operands(storage.data(), given.size());
  // Zero stands in for an undefined operand, since the result of `undefined & 0` is defined.
  if (known + undefined == operands.size()) {
    if (known == 0 && (op == Op::Pack64 || op == Op::Select || has_trait(op, trait::floating))) return undef(type);
    const auto folded = fold(op, type.bits, shader_[operands[0]].type.bits, {constants.data(), operands.size()},
                             shader_.info.float_mode);
    if (folded) return constant(type, *folded);
  }
  if (has_trait(op, trait::commutes)) {
    const auto rank = [&](Value value) { return shader_[value].op == Op::Const ? no_value : value; };
    if (rank(storage[0]) > rank(storage[1])) std::swap(storage[0], storage[1]);
  }
  flags &= has_trait(op, trait::floating) ? flag::exact | flag::contracts | flag::either_zero
           : op == Op::IAdd               ? flag::no_wrap
                                          : 0;
  if (options_.simplify && rule_depth_ < max_rule_depth) {
    ++rule_depth_;
    const Value simpler = apply_rules(*this, op, type, operands, flags);
    --rule_depth_;
    if (simpler != no_value) return simpler;
  }
  return intern(op, type, operands, {0, 0, flags});
}

Value Builder::alu(Op op, Value a, Value b, Value c) {
  const std::array<Value, 3> operands = {a, b, c};
  return emit(op, no_type, Values(operands.data(), info(op).operands), {0, 0, exact ? flag::exact : uint8_t{0}});
}

Value Builder::convert(Op op, Type to, Value value) {
  if (type(value) == to && (op == Op::U2U || op == Op::I2I || op == Op::F2F)) return value;
  return emit(op, to, {value}, {0, 0, exact ? flag::exact : uint8_t{0}});
}

Value Builder::vec(Values elements) {
  if (elements.size() == 1) return elements[0];
  const Type tuple_type = dwords(elements.size());
  if (!reachable_) return undef(tuple_type);
  if (shader_[elements[0]].op == Op::Extract) {
    const Value whole = shader_.operand(elements[0], 0);
    bool is_whole = type(whole) == tuple_type;
    for (size_t i = 0; is_whole && i < elements.size(); ++i) {
      const Instr& element = shader_[elements[i]];
      is_whole = element.op == Op::Extract && element.imm == i && shader_.operand(elements[i], 0) == whole;
    }
    if (is_whole) return whole;
  }
  return intern(Op::Vec, tuple_type, elements, {});
}

Value Builder::extract(Value tuple, unsigned index) {
  if (!type(tuple).is_tuple()) return tuple;
  if (!reachable_ || shader_[tuple].op == Op::Undef || index >= type(tuple).count) return undef(b32);
  if (shader_[tuple].op == Op::Vec) return shader_.operand(tuple, index);
  return intern(Op::Extract, b32, {&tuple, 1}, {index});
}

uint32_t Builder::add_variable(Type type) {
  shader_.variables.push_back(type);
  return shader_.variables.size() - 1;
}

Value Builder::get(uint32_t variable) { return emit(Op::Get, shader_.variables[variable], {}, {variable}); }

void Builder::set(uint32_t variable, Value value) { emit(Op::Set, no_type, {value}, {variable}); }

Value Builder::append(Op op, Type type, Values operands, Attributes attributes) {
  std::vector<Value>& pool = shader_.operand_pool;
  shader_.instrs.push_back({op, type, attributes.flags, static_cast<uint32_t>(pool.size()),
                            static_cast<uint32_t>(operands.size()), attributes.imm, attributes.aux});
  for (const Value operand : operands) pool.push_back(operand);
  shader_.instrs.back().range = find_range(shader_, shader_.size() - 1);
  return shader_.size() - 1;
}

Value Builder::intern(Op op, Type type, Values operands, Attributes attributes) {
  const bool is_scopeless = op == Op::Const || op == Op::Undef;
  if (!options_.number_values && !is_scopeless) return append(op, type, operands, attributes);
  const uint32_t hash = hash_instruction(op, type, operands, attributes);
  if (2 * table_used_ >= table_.size()) resize_table(4 * table_.size());
  const size_t mask = table_.size() - 1;
  size_t slot = hash & mask;
  for (; table_[slot].value != no_value; slot = (slot + 1) & mask) {
    const Entry& entry = table_[slot];
    if (entry.hash != hash) continue;
    const Instr& known = shader_[entry.value];
    if (known.op != op || known.type != type || known.attributes() != attributes) continue;
    if (!std::ranges::equal(shader_.operands(entry.value), operands)) continue;
    if (scope_is_open_[entry.scope] != 0) return entry.value;
    --table_used_;
    break;
  }
  ++table_used_;
  table_[slot] = {append(op, type, operands, attributes), hash, is_scopeless ? 0 : scopes_.back()};
  return table_[slot].value;
}

Value Builder::find_comparison(Op op, Value x, Value y) const {
  const std::array operands = {x, y};
  const size_t mask = table_.size() - 1;
  for (size_t slot = hash_instruction(op, b1, operands, {}) & mask; table_[slot].value != no_value;
       slot = (slot + 1) & mask) {
    const Entry& entry = table_[slot];
    if (shader_[entry.value].op == op && std::ranges::equal(shader_.operands(entry.value), operands) &&
        scope_is_open_[entry.scope] != 0) {
      return entry.value;
    }
  }
  return no_value;
}

void Builder::reserve(size_t instructions) {
  if (2 * instructions > table_.size()) resize_table(std::bit_ceil(2 * instructions));
}

void Builder::resize_table(size_t size) {
  std::vector<Entry> old(size);
  old.swap(table_);
  table_used_ = 0;
  for (const Entry& entry : old) {
    if (entry.value == no_value || scope_is_open_[entry.scope] == 0) continue;
    size_t slot = entry.hash & (table_.size() - 1);
    while (table_[slot].value != no_value) slot = (slot + 1) & (table_.size() - 1);
    table_[slot] = entry;
    ++table_used_;
  }
}

}  // namespace fossilstat::builtin::ir
