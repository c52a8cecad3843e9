// Which varying travels in which parameter, and how a fragment shader reads it.
#include <algorithm>

#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/lower/outputs.h"
#include "compiler/builtin/opt/live_rewriter.h"
#include "core/error.h"

namespace fossilstat::builtin::lower {
namespace {

constexpr size_t max_parameters = 32;
constexpr uint32_t provoking_vertex = 2;  // P0

enum class Reading : uint8_t { None, Smooth, Flat, PerPrimitive };
using Readings = std::array<Reading, varying_slot_count>;

Readings find_readings(const ir::Shader& fragment) {
  const std::vector<uint8_t> live = opt::find_live(fragment, opt::Structure(fragment));
  Readings readings{};
  for (Value value = 0; value < fragment.size(); ++value) {
    const ir::Instr& instr = fragment[value];
    if (instr.op != Op::LoadInput || live[value] == 0) continue;
    readings.at(instr.imm) = static_cast<Rate>(instr.aux) == Rate::Primitive ? Reading::PerPrimitive
                             : instr.operand_count == 0                      ? Reading::Flat
                                                                             : Reading::Smooth;
  }
  return readings;
}

bool comes_from_rasteriser(uint32_t slot, const Outputs& outputs) {
  return (slot / 4 == location_primitive_id && !outputs.has(slot)) || slot / 4 == location_point_coord;
}

void add_whole_location(std::vector<Parameter>& parameters, uint32_t location, const Readings& readings) {
  Parameter parameter;
  for (uint32_t slot = 4 * location; slot < 4 * location + 4; ++slot) {
    if (readings[slot] == Reading::None) continue;
    parameter.varyings[slot % 4] = slot;
    parameter.flat |= readings[slot] != Reading::Smooth;
    parameter.per_primitive |= readings[slot] == Reading::PerPrimitive;
  }
  if (parameter.varyings != Parameter().varyings) parameters.push_back(parameter);
}

// The hardware interpolates a whole parameter or none of it.
void pack_varyings(std::vector<Parameter>& parameters, const Readings& readings, Reading kind) {
  uint32_t count = 0;
  for (uint32_t slot = 0; slot < varying_slot_count; ++slot) {
    if (readings[slot] != kind) continue;
    if (count % 4 == 0)
      parameters.push_back({.flat = kind != Reading::Smooth, .per_primitive = kind == Reading::PerPrimitive});
    parameters.back().varyings[count++ % 4] = slot;
  }
}

void put_primitives_last(std::vector<Parameter>& parameters) {
  std::ranges::stable_partition(parameters, [](const Parameter& parameter) { return !parameter.per_primitive; });
}

void check_parameter_count(const ir::Shader& shader) {
  if (shader.info.parameters.size() > max_parameters) throw Unsupported("more than {} varyings", max_parameters);
}

// What a fragment shader may read in place of a varying: a constant, or another varying.
struct Substitute {
  std::optional<uint32_t> constant;
  uint32_t slot = 0;
};
using Substitutes = std::array<Substitute, varying_slot_count>;

class VaryingReplacer : public opt::LiveRewriter {
 public:
  VaryingReplacer(const ir::Shader& shader, const Substitutes& substitutes)
      : LiveRewriter(shader), substitutes_(substitutes) {}

 private:
  Value rewrite_live(Value old) override {
    if (in[old].op != Op::LoadInput) return copy(old);
    const Substitute& substitute = substitutes_[in[old].imm];
    if (substitute.constant) return b.u32(*substitute.constant);
    if (in[old].operand_count == 0) return b.emit(Op::LoadInput, ir::b32, {}, {substitute.slot});
    return b.emit(Op::LoadInput, ir::b32, {operand(old, 0), operand(old, 1)}, {substitute.slot});
  }

  const Substitutes& substitutes_;
};

class ConstantForwarder : public opt::LiveRewriter {
 public:
  ConstantForwarder(const ir::Shader& producer, const ir::Shader& consumer)
      : LiveRewriter(consumer), producer_(producer), outputs_(producer) {}

 private:
  Value rewrite_live(Value old) override {
    if (in[old].op != Op::LoadVarying) return copy(old);
    const VaryingAccess access(in, old);
    const Value sent = access.offset == no_value ? outputs_[access.slot] : no_value;
    return sent != no_value && producer_[sent].op == Op::Const ? b.u32(producer_[sent].imm) : copy(old);
  }

  const ir::Shader& producer_;
  const Outputs outputs_;
};

class InputInterpolator : public opt::LiveRewriter {
 public:
  explicit InputInterpolator(const ir::Shader& shader) : LiveRewriter(shader) {
    const std::vector<Parameter>& parameters = shader.info.parameters;
    for (uint32_t place = 0; place < 4 * parameters.size(); ++place) {
      const uint8_t slot = parameters[place / 4].varyings[place % 4];
      if (slot != no_varying) places_[slot] = place;
    }
    out.info.input_count = parameters.size();
  }

 private:
  Value rewrite_live(Value old) override {
    if (in[old].op != Op::LoadInput) return copy(old);
    const uint32_t place = places_[in[old].imm];
    const Value mask = b.argument({ArgumentKind::PrimitiveMask});
    if (in[old].operand_count == 0) return b.emit(Op::InterpolateFlat, ir::b32, {mask}, {place, provoking_vertex});
    return b.emit(Op::Interpolate, ir::b32, {operand(old, 0), operand(old, 1), mask}, {place});
  }

  std::array<uint32_t, varying_slot_count> places_{};
};

}  // namespace

void link_varyings(ir::Shader& producer, ir::Shader& fragment) {
  const Outputs outputs(producer);
  Readings readings = find_readings(fragment);
  Substitutes substitutes;
  bool has_substitutes = false;
  for (uint32_t slot = 0; slot < varying_slot_count; ++slot) {
    Substitute& substitute = substitutes[slot] = {.slot = slot};
    if (readings[slot] == Reading::None || comes_from_rasteriser(slot, outputs)) continue;
    if (!outputs.has(slot)) {
      substitute.constant = 0;
    } else if (outputs[slot] == no_value) {
      continue;
    } else if (producer[outputs[slot]].op == Op::Const) {
      substitute.constant = producer[outputs[slot]].imm;
    } else {
      substitute.slot = 0;
      while (outputs[substitute.slot] != outputs[slot] || readings[substitute.slot] != readings[slot])
        ++substitute.slot;
    }
    has_substitutes |= substitute.constant.has_value() || substitute.slot != slot;
  }
  if (has_substitutes) {
    fragment = VaryingReplacer(fragment, substitutes).run();
    readings = find_readings(fragment);
  }

  // The producer knows best what belongs to a primitive: built-ins need not say so, and some compilers leave it out.
  Readings from_rasteriser{};
  for (uint32_t slot = 0; slot < varying_slot_count; ++slot) {
    if (readings[slot] == Reading::PerPrimitive) readings[slot] = Reading::Flat;
    if (readings[slot] != Reading::None && outputs.rate_of(slot) == Rate::Primitive)
      readings[slot] = Reading::PerPrimitive;
    if (comes_from_rasteriser(slot, outputs)) std::swap(readings[slot], from_rasteriser[slot]);
  }
  std::vector<Parameter>& parameters = producer.info.parameters;
  for (const Reading kind : {Reading::Smooth, Reading::Flat, Reading::PerPrimitive})
    pack_varyings(parameters, readings, kind);
  fragment.info.parameters = parameters;
  add_whole_location(fragment.info.parameters, location_primitive_id, from_rasteriser);
  add_whole_location(fragment.info.parameters, location_point_coord, from_rasteriser);
  put_primitives_last(fragment.info.parameters);
  check_parameter_count(fragment);
}

void forward_constants(const ir::Shader& producer, ir::Shader& consumer) {
  consumer = ConstantForwarder(producer, consumer).run();
}

void list_varyings(ir::Shader& shader, const ProgramInput& program) {
  Readings readings{};
  if (shader.info.stage == Stage::Fragment) {
    readings = find_readings(shader);
  } else if (!program.feeds_no_fragment_stage) {
    const Outputs outputs(shader);
    for (uint32_t slot = 0; slot < varying_slot_count; ++slot) {
      if (outputs.has(slot))
        readings[slot] = outputs.rate_of(slot) == Rate::Vertex ? Reading::Smooth : Reading::PerPrimitive;
    }
  }
  for (uint32_t location = 0; location < location_count; ++location) {
    add_whole_location(shader.info.parameters, location, readings);
  }
  put_primitives_last(shader.info.parameters);
  check_parameter_count(shader);
}

void interpolate_inputs(ir::Shader& fragment) { fragment = InputInterpolator(fragment).run(); }

}  // namespace fossilstat::builtin::lower
