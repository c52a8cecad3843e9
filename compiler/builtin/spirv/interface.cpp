#include "compiler/builtin/spirv/interface.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/spirv/context.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

uint8_t stream_numbered(uint32_t number) {
  if (number >= stream_count) throw Unsupported("more than {} streams", stream_count);
  return number;
}

// Walks a variable's type and gives each leaf its slot.
class SlotWalker {
 public:
  SlotWalker(Context& c, uint32_t location) : c_(c), location_(location) {}

  void walk(const Type& type, InterfaceLeaf leaf, uint32_t component) {
    c_.spend(1);
    require(type.kind != Kind::Pointer, "an input or output has the wrong type");
    if (type.leaves == 0) return;
    if (type.kind == Kind::Struct) {
      for (const Member& member : type.members) walk_member(member, leaf);
    } else if (type.kind == Kind::Array || type.kind == Kind::Matrix) {
      for (uint32_t i = 0; i < type.length; ++i) walk(*type.element, leaf, component);
    } else {
      leaf.type = &type;
      place_vector(leaf, component);
    }
  }

  std::vector<InterfaceLeaf> leaves;

 private:
  void walk_member(const Member& member, InterfaceLeaf leaf) {
    leaf.decorations = leaf.decorations | member.decorations;
    if (member.decorations.has(spv::DecorationLocation)) location_ = member.location;
    if (member.decorations.has(spv::DecorationStream)) leaf.stream = stream_numbered(member.stream);
    if (member.decorations.has(spv::DecorationBuiltIn)) {
      leaf.built_in = member.built_in;
      element_ = 0;
    }
    walk(*member.type, leaf, member.component);
  }

  void place_vector(InterfaceLeaf leaf, uint32_t component) {
    const uint32_t dwords_each = leaf.type->bits == 64 ? 2 : 1;
    const uint32_t locations = (component + leaf.type->leaves * dwords_each + 3) / 4;
    if (!leaf.is_built_in()) {
      require(component < 4, "a component is out of range");
      if (location_ > user_location_count - locations) throw Unsupported("more than {} locations", user_location_count);
    }
    for (uint32_t i = 0; i < leaf.type->leaves; ++i) {
      leaf.slot = leaf.is_built_in() ? element_++ : 4 * location_ + component + i * dwords_each;
      leaves.push_back(leaf);
    }
    if (!leaf.is_built_in()) location_ += locations;
  }

  Context& c_;
  uint32_t location_;
  uint32_t element_ = 0;
};

// Where in the pixel an input is taken.
struct SamplePoint {
  bool at_centroid = false;
  Components offset;  // from the centre; empty for where its decorations say
};

Components barycentrics(Context& c, const InterfaceLeaf& leaf, const SamplePoint& point) {
  const bool is_linear = leaf.decorations.has(spv::DecorationNoPerspective);
  ArgumentKind kind = is_linear ? ArgumentKind::LinearCenter : ArgumentKind::PerspectiveCenter;
  // With one sample, it and the centroid are at the centre.
  if (point.offset.size() == 0 && c.program.samples != 1) {
    if (!point.at_centroid && (leaf.decorations.has(spv::DecorationSample) || c.program.sample_shading)) {
      kind = is_linear ? ArgumentKind::LinearSample : ArgumentKind::PerspectiveSample;
    } else if (point.at_centroid || leaf.decorations.has(spv::DecorationCentroid)) {
      kind = is_linear ? ArgumentKind::LinearCentroid : ArgumentKind::PerspectiveCentroid;
    }
  }
  const Components pair = {c.b.argument({kind, 0}), c.b.argument({kind, 1})};
  if (point.offset.size() == 0) return pair;
  return pair.map([&](Value centre) {
    const Value across = c.add(centre, c.mul(c.op(Op::DdxCoarse, centre), point.offset[0]));
    return c.add(across, c.mul(c.op(Op::DdyCoarse, centre), point.offset[1]));
  });
}

Value load_leaf(Context& c, const InterfaceLeaf& leaf, const SamplePoint& point) {
  const Type& type = *leaf.type;
  if (leaf.decorations.has(spv::DecorationPerVertexKHR)) throw Unsupported("decoration PerVertexKHR");
  if (leaf.is_built_in()) return from_dword(c, load_built_in(c, leaf.built_in, leaf.slot), type);
  require(c.info.stage == Stage::Vertex || c.info.stage == Stage::Fragment,
          "a stage that takes no varyings has an input with a location");
  const bool per_primitive = leaf.decorations.has(spv::DecorationPerPrimitiveEXT);
  const auto rate = static_cast<uint32_t>(per_primitive ? lower::Rate::Primitive : lower::Rate::Vertex);
  if (type.bits == 64) {
    const Value low = c.b.emit(Op::LoadInput, ir::b32, {}, {leaf.slot, rate});
    return c.op(Op::Pack64, low, c.b.emit(Op::LoadInput, ir::b32, {}, {leaf.slot + 1, rate}));
  }
  const bool is_interpolated = c.info.stage == Stage::Fragment && type.scalar == Kind::Float &&
                               !leaf.decorations.has(spv::DecorationFlat) && !per_primitive;
  const Components operands = is_interpolated ? barycentrics(c, leaf, point) : Components();
  return from_dword(c, c.b.emit(Op::LoadInput, ir::b32, operands, {leaf.slot, rate}), type);
}

// Registers cannot be indexed, so this reads every leaf that the pointer could name and selects.
Value load_through(Context& c, const Pointer& pointer, uint32_t leaf, const SamplePoint& point) {
  const std::vector<InterfaceLeaf>& inputs = c.interface.inputs;
  const uint32_t first = pointer.offset + leaf;
  Value value = load_leaf(c, inputs[first], point);
  if (pointer.dynamic == no_value) return value;
  for (uint32_t other = first + pointer.stride; other < pointer.end; other += pointer.stride) {
    c.spend(1);
    if (inputs[other].type->bits != inputs[first].type->bits) continue;
    const Value is_it = c.op(Op::IEq, pointer.dynamic, c.b.u32(other - first));
    value = c.select(is_it, load_leaf(c, inputs[other], point), value);
  }
  return value;
}

Components sample_offset(Context& c, Value sample) {
  const Value table = c.b.argument({ArgumentKind::SampleOffsets});
  const Value address = lower::widen_pointer(c.b, c.op(Op::IAdd, table, c.shift_by(Op::Shl, sample, 3)));
  const Value pair = c.b.emit(Op::LoadGlobal, ir::dwords(2), {address}, {.flags = ir::flag::reorder});
  return {c.b.extract(pair, 0), c.b.extract(pair, 1)};
}

}  // namespace

Value from_dword(Context& c, Value dword, const Type& type) {
  if (type.scalar == Kind::Bool) return c.b.type(dword) == ir::b1 ? dword : c.op(Op::INe, dword, c.b.u32(0));
  require(c.b.type(dword) == ir::b32, "a built-in has the wrong type");
  return type.scalar == Kind::Float ? c.resize_float(dword, type.leaf_type()) : c.resize(dword, type.leaf_type());
}

Components to_dwords(Context& c, Value value, const Type& type) {
  if (type.bits == 64) return c.reinterpret({value}, ir::b32);
  if (type.scalar == Kind::Bool) return {c.select(value, c.b.u32(1), c.b.u32(0))};
  return {type.scalar == Kind::Float ? c.resize_float(value, ir::b32) : c.resize(value, ir::b32, type.is_signed)};
}

std::vector<InterfaceLeaf> describe_interface(Context& c, Id variable, const Type& type) {
  const auto literal = [&](spv::Decoration kind) { return c.module.literal(variable, kind).value_or(0); };
  c.spend(type.leaves);
  // The second source of a dual-source blend is exported as the second colour.
  SlotWalker walker(c, literal(spv::DecorationLocation) + literal(spv::DecorationIndex));
  walker.walk(type,
              {.decorations = c.module.decorations(variable),
               .built_in = literal(spv::DecorationBuiltIn),
               .stream = stream_numbered(literal(spv::DecorationStream))},
              literal(spv::DecorationComponent));
  return walker.leaves;
}

Value load_input(Context& c, const Pointer& pointer, uint32_t leaf) { return load_through(c, pointer, leaf, {}); }

Components interpolate_at(Context& c, Instruction in) {
  const Pointer pointer = c.pointer(in[5]);
  require(pointer.space == Space::Input && c.info.stage == Stage::Fragment,
          "only a fragment input can be interpolated");
  SamplePoint point{.at_centroid = in[4] == GLSLstd450InterpolateAtCentroid};
  if (in[4] == GLSLstd450InterpolateAtSample && c.program.samples != 1) point.offset = sample_offset(c, c.word(in[6]));
  if (in[4] == GLSLstd450InterpolateAtOffset) {
    point.offset = c.floats(in[6]).map([&](Value value) { return c.resize_float(value, ir::b32); });
  }
  Components values;
  for (uint32_t leaf = 0; leaf < pointer.type->leaves; ++leaf) values.push_back(load_through(c, pointer, leaf, point));
  return values;
}

uint32_t slot_of(Context& c, const InterfaceLeaf& leaf) {
  if (!leaf.is_built_in()) return leaf.slot;
  const std::optional<uint32_t> slot = built_in_slot(c.info.stage, leaf.built_in, leaf.slot);
  if (!slot) refuse_built_in(c, leaf.built_in);
  require(leaf.type->bits == (*slot == lower::slot_culled ? 1 : 32), "a built-in has the wrong type");
  return *slot;
}

void store_outputs(Context& c, uint32_t stream) {
  for (const Interface::Output& output : c.interface.outputs) {
    require(!is_dispatched(c.info.stage), "a compute or task shader has an output");
    c.spend(output.leaves.size() + 1);
    for (uint32_t i = 0; i < output.leaves.size(); ++i) {
      const InterfaceLeaf& leaf = output.leaves[i];
      const bool is_geometry = c.info.stage == Stage::Geometry;
      if (is_geometry && leaf.stream != stream) continue;
      // Blocks declare built-ins that the shader never touches, and that we may lack. A geometry shader may yet touch
      // an output, further down a loop.
      Pointer pointer = output.pointer;
      pointer.offset += i;
      const bool is_untouched = pointer.space == Space::Registers && c.leaf_variables[pointer.offset] == no_value;
      if (is_untouched && (!is_geometry || (leaf.is_built_in() && !built_in_slot(c.info.stage, leaf.built_in, 0))))
        continue;
      pointer.type = leaf.type->is_scalar() ? leaf.type : leaf.type->element;
      uint32_t slot = slot_of(c, leaf);
      const bool is_invariant = leaf.decorations.has(spv::DecorationInvariant);
      c.interface.has_invariants |= is_invariant;
      const uint8_t flags = is_invariant ? ir::flag::exact : 0;
      for (const Value dword : to_dwords(c, load(c, pointer)[0], *leaf.type))
        c.b.emit(Op::StoreOutput, ir::no_type, {dword}, {slot++, stream, flags});
    }
  }
}

}  // namespace fossilstat::builtin::spirv
