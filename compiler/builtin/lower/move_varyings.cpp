// Code motion between stages. There are usually far fewer vertices than fragments, so the stage before computes what
// it can, as long as that needs no more varyings.
//
//   out a, b;  in a, b; f(a - b)     ->     out a - b;  in d; f(d)
//   out u (a uniform);  in u         ->     out u;  flat in u
//
// A forward pass finds how each value of the fragment shader varies over a primitive. Any arithmetic on flat values
// commutes with taking the provoking vertex's, but only affine arithmetic commutes with interpolation. Values that
// share an input form a group, on a union-find forest, and a group moves as a whole or not at all.
#include <algorithm>
#include <numeric>

#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/lower/steady_outputs.h"
#include "compiler/builtin/opt/live_rewriter.h"

namespace fossilstat::builtin::lower {
namespace {

enum class Variation : uint8_t {
  Fixed,   // The same at every vertex.
  Flat,    // The provoking vertex's.
  Affine,  // Interpolated.
  Other,
};

using SentValues = std::array<Steadiness, user_slot_count>;

class MotionPlan {
 public:
  MotionPlan(const ir::Shader& producer, const ir::Shader& fragment, const SentValues& sent)
      : values(fragment.size()),
        fragment_(fragment),
        sent_(sent),
        live_(opt::find_live(fragment, opt::Structure(fragment))),
        same_floats_(producer.info.float_mode.computes_like(fragment.info.float_mode)),
        groups_(fragment.size()) {
    std::iota(groups_.begin(), groups_.end(), 0);
    for (Value value = 0; value < fragment.size(); ++value) classify(value);
    find_results();
    keep_groups_that_grow();
    choose_slots(producer.info.captures);
  }

  struct Fate {
    Variation variation = Variation::Other;
    Value interpolated = no_value;  // Of an affine value: an input that has its barycentrics.
    bool moves = false;
    bool is_result = false;  // What stays in the fragment shader reads it.
    uint32_t slot = 0;       // Where a result that moves travels.
  };
  std::vector<Fate> values;
  bool moves_any = false;

 private:
  bool is_input(Value value) const { return fragment_[value].op == Op::LoadInput; }

  void classify(Value value) {
    const ir::Instr& instr = fragment_[value];
    Fate& fate = values[value];
    if (instr.op == Op::Const) fate.variation = Variation::Fixed;
    if (live_[value] == 0) return;
    if (is_input(value) && instr.imm < user_slot_count) {
      // Interpolation turns an infinity into NaN.
      const bool is_fixed =
          sent_[instr.imm].is_steady && (instr.operand_count == 0 || !fragment_.info.float_mode.preserve_special_32);
      fate.variation = is_fixed ? Variation::Fixed : instr.operand_count == 0 ? Variation::Flat : Variation::Affine;
      if (fate.variation == Variation::Affine) fate.interpolated = value;
    } else if (has_trait(instr.op, ir::trait::arithmetic) && same_floats_) {
      fate = fate_of_arithmetic(value);
    }
    fate.moves = fate.variation != Variation::Other && instr.op != Op::Const;
  }

  Fate fate_of_arithmetic(Value value) const {
    const ir::Instr& instr = fragment_[value];
    Fate fate{Variation::Fixed};
    unsigned affine = 0, flat = 0;
    for (const Value operand : fragment_.operands(value)) {
      const Fate& part = values[operand];
      fate.variation = std::max(fate.variation, part.variation);
      flat += part.variation == Variation::Flat;
      if (part.variation != Variation::Affine) continue;
      if (affine++ != 0 &&
          !std::ranges::equal(fragment_.operands(fate.interpolated), fragment_.operands(part.interpolated)))
        return {};
      fate.interpolated = part.interpolated;
    }
    const bool is_affine = instr.op == Op::FAdd || instr.op == Op::FNeg || (instr.op == Op::FMul && affine == 1);
    const bool may_reassociate = (instr.flags & ir::flag::exact) == 0 && !fragment_.info.float_mode.preserve_special_32;
    // Adding a large constant is how programs round, which must see the interpolated value.
    const bool may_round =
        instr.op == Op::FAdd && std::ranges::any_of(fragment_.operands(value), [&](Value each) {
          return fragment_[each].op == Op::Const && (fragment_[each].constant() & 0x7fffffff) >= 0x44800000;
        });
    return affine == 0 || (is_affine && flat == 0 && may_reassociate && !may_round) ? fate : Fate();
  }

  Value group_of(Value value) {
    while (groups_[value] != value) value = groups_[value] = groups_[groups_[value]];
    return value;
  }

  // A varying has 32 bits, and a sign costs its reader nothing.
  void find_results() {
    for (Value value = fragment_.size(); value-- > 0;) {
      const ir::Instr& instr = fragment_[value];
      Fate& fate = values[value];
      if (live_[value] == 0 && !has_trait(instr.op, ir::trait::control)) continue;
      if (fate.is_result && (instr.type != ir::b32 || instr.op == Op::FNeg || instr.op == Op::FAbs)) fate.moves = false;
      // One that was wanted in another width is computed in both stages, if something that moves reads it too.
      for (const Value operand : fragment_.operands(value)) {
        if (!values[operand].moves || is_input(value)) continue;
        values[operand].is_result |= !fate.moves;
        groups_[group_of(operand)] = fate.variation == Variation::Other ? group_of(operand) : group_of(value);
      }
    }
  }

  // In instructions of the fragment shader.
  int reading_cost(Value value) const { return values[value].variation == Variation::Affine ? 2 : 1; }

  void keep_groups_that_grow() {
    std::vector<int> growth(fragment_.size());
    for (Value value = 0; value < fragment_.size(); ++value) {
      if (values[value].moves)
        growth[group_of(value)] += reading_cost(value) * (int{values[value].is_result} - int{is_input(value)});
    }
    for (Value value = 0; value < fragment_.size(); ++value) {
      Fate& fate = values[value];
      fate.moves &= growth[group_of(value)] <= 0;
      // An input that does not move is still read.
      if (is_input(value) && !fate.moves) fate.is_result = live_[value] != 0;
    }
  }

  // A location is flat or interpolated as a whole, so what moves takes locations that nothing else needs.
  void choose_slots(std::span<const Capture> captures) {
    std::array<bool, location_count> is_taken{};
    for (const Capture& capture : captures) {
      if (capture.slot < user_slot_count) is_taken[capture.slot / 4] = true;
    }
    std::array<std::vector<Value>, 2> flat_and_affine;
    for (Value value = 0; value < fragment_.size(); ++value) {
      Fate& fate = values[value];
      if (!fate.is_result) continue;
      if (is_input(value)) fate.moves = fate.variation == Variation::Fixed && fragment_[value].operand_count != 0;
      if (fate.moves) flat_and_affine[fate.variation == Variation::Affine].push_back(value);
      if (is_input(value) && !fate.moves) is_taken.at(fragment_[value].imm / 4) = true;
    }
    for (const std::vector<Value>& results : flat_and_affine) {
      for (uint32_t i = 0, location = 0; i < results.size(); ++i) {
        if (i % 4 == 0) {
          if (std::ranges::count(is_taken, true) >= user_location_count) return;
          location = std::ranges::find(is_taken, false) - is_taken.begin();
          is_taken[location] = true;
        }
        values[results[i]].slot = 4 * location + i % 4;
      }
    }
    moves_any = !flat_and_affine[0].empty() || !flat_and_affine[1].empty();
  }

  const ir::Shader& fragment_;
  const SentValues& sent_;
  const std::vector<uint8_t> live_;
  const bool same_floats_;
  std::vector<Value> groups_;
};

// Adds the moved values to each vertex that the producer gives. The last store to a slot is the one that counts.
class MovedValueWriter : public ir::Rewriter {
 public:
  MovedValueWriter(const ir::Shader& producer, const ir::Shader& fragment, const MotionPlan& plan)
      : Rewriter(producer), fragment_(fragment), plan_(plan) {
    stored_.fill(no_value);
  }

  ir::Shader run_and_append() {
    rewrite_range(0, in.size());
    if (in.info.stage != Stage::Geometry) store_moved_values();
    return std::move(out);
  }

 private:
  Value rewrite(Value old) override {
    const ir::Instr& instr = in[old];
    if (instr.op == Op::StoreOutput && instr.aux == 0 && instr.imm < user_slot_count)
      stored_[instr.imm] = operand(old, 0);
    if (instr.op == Op::EmitVertex && instr.imm == 0) store_moved_values();
    if (instr.op == Op::EmitVertex) stored_.fill(no_value);
    return copy(old);
  }

  void store_moved_values() {
    std::vector<Value> copies(fragment_.size(), no_value);
    std::vector<Value> operands;
    for (Value value = 0; value < fragment_.size(); ++value) {
      const ir::Instr& instr = fragment_[value];
      const MotionPlan::Fate& fate = plan_.values[value];
      if (fate.variation == Variation::Other) continue;
      if (instr.op == Op::Const) {
        copies[value] = b.constant(instr.type, instr.constant());
      } else if (instr.op == Op::LoadInput) {
        copies[value] = stored_[instr.imm] == no_value ? b.u32(0) : stored_[instr.imm];
      } else {
        operands.clear();
        for (const Value operand : fragment_.operands(value)) operands.push_back(copies[operand]);
        copies[value] = b.emit(instr.op, instr.type, operands, instr.attributes());
      }
      if (fate.moves && fate.is_result) b.emit(Op::StoreOutput, ir::no_type, {copies[value]}, {fate.slot});
    }
  }

  const ir::Shader& fragment_;
  const MotionPlan& plan_;
  std::array<Value, user_slot_count> stored_{};  // For the vertex being written.
};

class SentConstantReader : public opt::LiveRewriter {
 public:
  SentConstantReader(const ir::Shader& fragment, const SentValues& sent) : LiveRewriter(fragment), sent_(sent) {}

  static std::optional<uint64_t> constant_of(const ir::Instr& instr, const SentValues& sent) {
    return instr.op == Op::LoadInput && instr.imm < user_slot_count ? sent[instr.imm].constant : std::nullopt;
  }

 private:
  Value rewrite_live(Value old) override {
    const std::optional<uint64_t> constant = constant_of(in[old], sent_);
    return constant ? b.constant(ir::b32, *constant) : copy(old);
  }

  const SentValues& sent_;
};

class MovedValueReader : public opt::LiveRewriter {
 public:
  MovedValueReader(const ir::Shader& fragment, const MotionPlan& plan) : LiveRewriter(fragment), plan_(plan) {}

 private:
  Value rewrite_live(Value old) override {
    const MotionPlan::Fate& fate = plan_.values[old];
    if (!fate.moves || !fate.is_result) return copy(old);
    if (fate.variation != Variation::Affine) return b.emit(Op::LoadInput, ir::b32, {}, {fate.slot});
    return b.emit(Op::LoadInput, ir::b32, {operand(fate.interpolated, 0), operand(fate.interpolated, 1)}, {fate.slot});
  }

  const MotionPlan& plan_;
};

}  // namespace

void move_varyings(ir::Shader& producer, ir::Shader& fragment, std::span<const ir::Shader* const> earlier) {
  if (producer.info.stage == Stage::Mesh || !opt::contains(fragment, Op::LoadInput)) return;
  SteadyOutputs outputs;
  for (const ir::Shader* shader : earlier) outputs = find_steady_outputs(*shader, outputs);
  const SentValues sent = find_steady_outputs(producer, outputs)[static_cast<size_t>(Rate::Vertex)];
  const auto is_constant = [&](const ir::Instr& instr) {
    return SentConstantReader::constant_of(instr, sent).has_value();
  };
  if (std::ranges::any_of(fragment.instrs, is_constant)) fragment = SentConstantReader(fragment, sent).run();

  const MotionPlan plan(producer, fragment, sent);
  // Each vertex that a geometry shader emits gets a copy of what moves.
  constexpr uint64_t most_copied = 1 << 16;
  const uint64_t emits = std::ranges::count(producer.instrs, Op::EmitVertex, &ir::Instr::op);
  if (!plan.moves_any || emits * fragment.size() > most_copied) return;
  for (Value value = 0; value < fragment.size(); ++value) {
    const MotionPlan::Fate& fate = plan.values[value];
    if (fate.moves && fate.is_result) fragment.info.moved_locations |= uint64_t{1} << fate.slot / 4;
    if (fate.moves)
      fragment.info.moved_digest =
          31 * fragment.info.moved_digest + 257 * fragment[value].imm + static_cast<uint32_t>(fragment[value].op);
  }
  producer.info.moved_locations = fragment.info.moved_locations;
  producer.info.moved_digest = fragment.info.moved_digest;
  producer = MovedValueWriter(producer, fragment, plan).run_and_append();
  fragment = MovedValueReader(fragment, plan).run();
}

}  // namespace fossilstat::builtin::lower
