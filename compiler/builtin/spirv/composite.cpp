// Constants, and the instructions that only move leaves about.
#include <algorithm>

#include "compiler/builtin/spirv/additions.h"
#include "compiler/builtin/spirv/context.h"
#include "compiler/builtin/spirv/names.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

constexpr uint32_t undefined_component = UINT32_MAX;

struct LeafRange {
  uint32_t first = 0;
  uint32_t count = 0;
};

LeafRange find_part(const Type& whole, Words indices) {
  const Type* type = &whole;
  uint32_t first = 0;
  for (const uint32_t index : indices) {
    require(index < type->length, "a composite has no such part");
    first += type->kind == Kind::Struct ? type->members[index].first_leaf : index * type->element->leaves;
    type = type->kind == Kind::Struct ? type->members[index].type : type->element;
  }
  return {first, type->leaves};
}

void construct(Context& c, Instruction in) {
  std::vector<Value> values;
  values.reserve(std::min(c.type(in[1]).leaves, 64U));
  for (const Id part : in.from(3)) {
    const Values leaves = c.leaves(part);
    c.spend(leaves.size() / 4);
    values.insert(values.end(), leaves.begin(), leaves.end());
  }
  c.define(in, values);
}

void replicate(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  const Values part = c.leaves(in[3]);
  require(uint64_t{type.length} * part.size() == type.leaves, "a result does not match its type");
  c.spend(type.leaves);
  std::vector<Value> values;
  while (values.size() < type.leaves) values.insert(values.end(), part.begin(), part.end());
  c.define(in, values);
}

void extract_part(Context& c, Instruction in) {
  if (c.is_pointer(in[3])) return c.define(in, element_of_handles(c, in));
  const Values whole = c.leaves(in[3]);
  const LeafRange part = find_part(c.type_of(in[3]), in.from(4));
  if (part.count == 1) return c.define(in, whole[part.first]);
  const Values leaves = whole.subspan(part.first, part.count);
  c.define(in, std::vector(leaves.begin(), leaves.end()));
}

void insert_part(Context& c, Instruction in) {
  const Values whole = c.leaves(in[4]);
  std::vector<Value> values(whole.begin(), whole.end());
  const LeafRange part = find_part(c.type_of(in[4]), in.from(5));
  const Values inserted = c.leaves(in[3]);
  require(inserted.size() == part.count, "an inserted part does not match its place");
  std::ranges::copy(inserted, values.begin() + part.first);
  c.define(in, values);
}

Components shuffle_vectors(Context& c, Instruction in) {
  Components both = c.numbers(in[3]);
  both.append(c.numbers(in[4]));
  Components chosen;
  for (const uint32_t index : in.from(5)) {
    chosen.push_back(index == undefined_component ? c.b.undef(c.b.type(both[0])) : both[index]);
  }
  return chosen;
}

Components insert_dynamically(Context& c, Instruction in) {
  const Value inserted = c.numbers(in[4])[0];
  const Value index = c.word(in[5]);
  uint32_t position = 0;
  return c.numbers(in[3]).map(
      [&](Value kept) { return c.select(c.op(Op::IEq, index, c.b.u32(position++)), inserted, kept); });
}

void select_leaves(Context& c, Instruction in) {
  const Components conditions = c.booleans(in[3]);
  if (const std::optional<uint64_t> known = c.b.as_constant(conditions[0]); known && conditions.size() == 1) {
    return c.define_copy(in, in[*known != 0 ? 4 : 5]);
  }
  const Values first = c.leaves(in[4]);
  std::vector<Value> values(first.begin(), first.end());
  const Values second = c.leaves(in[5]);
  require(second.size() == values.size(), "a selection's values differ in type");
  for (uint32_t i = 0; i < values.size(); ++i) {
    values[i] = c.select(conditions[conditions.size() == 1 ? 0 : i], values[i], second[i]);
  }
  c.define(in, values);
}

void fill(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  // In shared memory, zero is the first variable's address.
  const uint64_t null = type.kind == Kind::Pointer && type.storage == spv::StorageClassWorkgroup ? UINT32_MAX : 0;
  std::vector<Value> values;
  for (const Leaf& leaf : leaves_of(c, type)) {
    values.push_back(in.opcode() == spv::OpUndef ? c.b.undef(leaf.type) : c.b.constant(leaf.type, null));
  }
  c.define(in, values);
}

void define_scalar(Context& c, Instruction in, uint64_t bits) {
  const Type& type = c.type(in[1]);
  require(type.is_scalar(), "a constant's type is no scalar");
  if (const std::optional<uint32_t> id = c.module.literal(in[2], spv::DecorationSpecId)) {
    c.spend(c.stage.specializations.size() / 16);
    const auto given = std::ranges::find(c.stage.specializations, *id, &Specialization::id);
    if (given != c.stage.specializations.end()) bits = given->value;
  }
  c.define(in, type.kind == Kind::Bool ? c.b.boolean(bits != 0) : c.b.constant(type.leaf_type(), bits));
}

// The builder folds constants, so the operation need only be written out as an instruction of its own.
void evaluate_specialization(Context& c, Instruction in) {
  require(in[3] <= spv::OpCodeMask && in[3] != spv::OpSpecConstantOp, "a constant's operation is unknown");
  std::vector<uint32_t> words = {(in.size() - 1) << spv::WordCountShift | in[3], in[1], in[2]};
  words.insert(words.end(), in.from(4).begin(), in.from(4).end());
  const Instruction operation(words.data());
  if (!translate_arithmetic(c, operation) && !translate_composite(c, operation)) {
    throw Unsupported("opcode {} in a specialization constant", name_of(Named::Opcode, in[3]));
  }
}

}  // namespace

bool translate_composite(Context& c, Instruction in) {
  switch (in.opcode()) {
    case spv::OpCompositeConstruct: construct(c, in); break;
    case newer::op_composite_construct_replicate: replicate(c, in); break;
    case spv::OpCompositeExtract: extract_part(c, in); break;
    case spv::OpCompositeInsert: insert_part(c, in); break;
    case spv::OpVectorShuffle: c.define(in, shuffle_vectors(c, in)); break;
    case spv::OpVectorExtractDynamic: {
      const Components vector = c.numbers(in[3]);
      c.define(in, c.choose(vector, c.word(in[4])));
      break;
    }
    case spv::OpVectorInsertDynamic: c.define(in, insert_dynamically(c, in)); break;
    case spv::OpSelect: select_leaves(c, in); break;
    case spv::OpCopyObject:
    case spv::OpCopyLogical:
    case spv::OpExpectKHR: c.define_copy(in, in[3]); break;
    case spv::OpUndef: fill(c, in); break;
    default: return false;
  }
  return true;
}

bool translate_constant(Context& c, Instruction in) {
  switch (in.opcode()) {
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue: define_scalar(c, in, 1); break;
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse: define_scalar(c, in, 0); break;
    case spv::OpConstant:
    case spv::OpSpecConstant: define_scalar(c, in, in[3] | (in.size() > 4 ? uint64_t{in[4]} << 32 : 0)); break;
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: construct(c, in); break;
    case newer::op_constant_composite_replicate:
    case newer::op_spec_constant_composite_replicate: replicate(c, in); break;
    case spv::OpConstantNull:
    case spv::OpUndef: fill(c, in); break;
    case newer::op_constant_size_of: define_scalar(c, in, c.type(in[3]).bytes); break;
    case spv::OpSpecConstantOp: evaluate_specialization(c, in); break;
    default: return false;
  }
  return true;
}

}  // namespace fossilstat::builtin::spirv
