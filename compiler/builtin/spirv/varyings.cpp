// The inputs and outputs that other invocations can reach too: those of a patch, of a geometry shader's primitive and
// of a mesh. Most are arrays, whose first index chooses a vertex or a primitive.
#include <algorithm>

#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/spirv/context.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

bool is_level(std::optional<uint32_t> built_in) {
  return built_in == spv::BuiltInTessLevelOuter || built_in == spv::BuiltInTessLevelInner;
}

bool belongs_to_vertex(uint32_t built_in) {
  return built_in == spv::BuiltInPosition || built_in == spv::BuiltInPointSize ||
         built_in == spv::BuiltInClipDistance || built_in == spv::BuiltInCullDistance;
}

bool belongs_to_patch(Context& c, Id variable, const Type* type) {
  if (c.module.decorations(variable).has(spv::DecorationPatch)) return true;
  if (is_level(c.module.literal(variable, spv::DecorationBuiltIn))) return true;
  while (type->kind == Kind::Array) type = type->element;
  c.spend(type->members.size());
  return std::ranges::any_of(type->members,
                             [](const Member& member) { return member.decorations.has(spv::DecorationPatch); });
}

// Visits each leaf that the pointer covers, with the operands and attributes of an access to its first dword.
template <class Visit>
void for_each_varying(Context& c, const Pointer& pointer, Visit visit) {
  const std::vector<InterfaceLeaf>& leaves = c.interface.varyings;
  const uint32_t count = pointer.picks_vertex ? pointer.type->length : 1;
  const uint32_t each = (pointer.picks_vertex ? pointer.type->element : pointer.type)->leaves;
  const bool is_indexed = pointer.dynamic != no_value;
  for (uint32_t i = 0; i < count * each; ++i) {
    const InterfaceLeaf& leaf = leaves[pointer.offset + i % each];
    const uint32_t slot = slot_of(c, leaf);
    uint32_t end = slot + leaf.dwords();
    if (is_indexed) end = std::max(end, slot_of(c, leaves[pointer.end - 1]) + leaves[pointer.end - 1].dwords());
    const lower::VaryingReach reach{leaf.per_primitive ? lower::Rate::Primitive : lower::Rate::Vertex, end};
    const Value index = pointer.vertex != no_value ? pointer.vertex : c.b.u32(i / each);
    visit(leaf, Components{index, is_indexed ? pointer.dynamic : c.b.u32(0)}, ir::Attributes{slot, reach.pack()});
  }
}

}  // namespace

bool place_varying(Context& c, Instruction in, Pointer& pointer) {
  const Id variable = in[2];
  const Stage stage = c.info.stage;
  const bool is_output = in[3] == spv::StorageClassOutput;
  const bool has_patches = stage == (is_output ? Stage::Control : Stage::Evaluation);
  if (!has_patches && !(is_output ? stage == Stage::Mesh : absorbs_previous(stage))) return false;
  const bool of_patch = has_patches && belongs_to_patch(c, variable, pointer.type);
  const std::optional<uint32_t> built_in = c.module.literal(variable, spv::DecorationBuiltIn);
  if (!is_output && built_in && !belongs_to_vertex(*built_in) && !(has_patches && is_level(built_in))) return false;
  require(of_patch || (pointer.type->kind == Kind::Array && pointer.type->length != 0),
          "an input or output for each vertex is no array");
  if (in.size() > 4) throw Unsupported("an initialiser for an output that invocations share");

  pointer.space = is_output ? Space::GroupOutput : Space::GroupInput;
  pointer.offset = c.interface.varyings.size();
  pointer.picks_vertex = !of_patch;
  for (InterfaceLeaf leaf : describe_interface(c, variable, of_patch ? *pointer.type : *pointer.type->element)) {
    const bool is_marked =
        leaf.is_built_in() ? !belongs_to_vertex(leaf.built_in) : leaf.decorations.has(spv::DecorationPerPrimitiveEXT);
    leaf.per_primitive = of_patch || (stage == Stage::Mesh && is_marked);
    c.interface.varyings.push_back(leaf);
  }
  return true;
}

uint32_t slots_between_elements(Context& c, const Pointer& array) {
  const uint32_t each = array.type->element->leaves;
  if (array.type->length < 2 || each == 0) return 0;
  return c.interface.varyings[array.offset + each].slot - c.interface.varyings[array.offset].slot;
}

std::vector<Value> load_varyings(Context& c, const Pointer& pointer) {
  const Op op = pointer.space == Space::GroupInput ? Op::LoadVarying : Op::LoadOutput;
  std::vector<Value> values;
  for_each_varying(c, pointer, [&](const InterfaceLeaf& leaf, const Components& place, ir::Attributes attributes) {
    const Value low = c.b.emit(op, ir::b32, place, attributes);
    ++attributes.imm;
    values.push_back(leaf.dwords() == 1 ? from_dword(c, low, *leaf.type)
                                        : c.op(Op::Pack64, low, c.b.emit(op, ir::b32, place, attributes)));
  });
  return values;
}

void store_varyings(Context& c, const Pointer& pointer, Values values) {
  size_t next = 0;
  for_each_varying(c, pointer, [&](const InterfaceLeaf& leaf, const Components& place, ir::Attributes attributes) {
    const bool is_invariant = leaf.decorations.has(spv::DecorationInvariant);
    c.interface.has_invariants |= is_invariant;
    attributes.flags = is_invariant ? ir::flag::exact : 0;
    for (const Value dword : to_dwords(c, values[next++], *leaf.type)) {
      c.b.emit(Op::StoreVarying, ir::no_type, {place[0], place[1], dword}, attributes);
      ++attributes.imm;
    }
  });
}

}  // namespace fossilstat::builtin::spirv
