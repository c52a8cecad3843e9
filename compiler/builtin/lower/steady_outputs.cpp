// One forward pass of abstract interpretation. A value is steady if it comes from the draw's arguments, from memory
// that nothing writes and from steady inputs alone. That is more than uniform, since a primitive can span waves.
#include "compiler/builtin/lower/steady_outputs.h"

#include <algorithm>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/lower/records.h"

namespace fossilstat::builtin::lower {
namespace {

class SteadinessFinder {
 public:
  SteadinessFinder(const ir::Shader& shader, const SteadyOutputs& inputs)
      : shader_(shader), inputs_(inputs), values_(shader.size()) {}

  SteadyOutputs run() {
    unsigned unsteady_constructs = 0;
    for (Value value = 0; value < shader_.size(); ++value) {
      const ir::Instr& instr = shader_[value];
      values_[value] = judge(value);
      if (instr.op == Op::If || instr.op == Op::Loop) unsteady_constructs += !values_[value].is_steady;
      if (instr.op == Op::EndIf || instr.op == Op::EndLoop) unsteady_constructs -= !values_[instr.imm].is_steady;
      if (instr.op == Op::StoreOutput) store(Rate::Vertex, instr.imm, shader_.operand(value, 0), false);
      if (instr.op != Op::StoreVarying) continue;
      const VaryingAccess access(shader_, value);
      const bool by_all = unsteady_constructs == 0 && access.offset == no_value &&
                          (access.rate == Rate::Primitive || shader_[access.index].op == Op::Invocation);
      for (uint32_t slot = access.slot; slot < access.end; ++slot)
        store(access.rate, slot, shader_.operand(value, 2), by_all);
    }
    return outputs_;
  }

 private:
  Steadiness judge(Value value) const {
    const ir::Instr& instr = shader_[value];
    if (instr.op == Op::Const) return {true, instr.constant()};
    if (instr.op == Op::Undef) return {true};
    if (instr.op == Op::Arg) return {is_user_sgpr(ir::unpack_argument(instr.imm).kind)};
    if (instr.op == Op::Phi) return judge_phi(value);
    if (instr.op == Op::LoadVarying) {
      const VaryingAccess access(shader_, value);
      const bool is_known = access.offset == no_value && access.slot < user_slot_count;
      return is_known ? inputs_.at(static_cast<size_t>(access.rate))[access.slot] : Steadiness();
    }
    const ir::Values operands = shader_.operands(value);
    const bool follows_operands = instr.op == Op::If || (instr.is_pure() && !has_trait(instr.op, ir::trait::divergent));
    if (!follows_operands || !std::ranges::all_of(operands, [&](Value each) { return values_[each].is_steady; }))
      return {};
    const auto is_constant = [&](Value each) { return values_[each].constant.has_value(); };
    // Floats are left to the hardware, whose mode decides how they round.
    if (!has_trait(instr.op, ir::trait::arithmetic) || has_trait(instr.op, ir::trait::floating) ||
        !std::ranges::all_of(operands, is_constant)) {
      return {true};
    }
    std::array<uint64_t, 3> constants{};
    std::ranges::transform(operands, constants.begin(), [&](Value each) { return values_[each].constant.value_or(0); });
    return {true, ir::fold(instr.op, instr.type.bits, shader_[operands[0]].type.bits, constants, false)};
  }

  Steadiness judge_phi(Value phi) const {
    const uint32_t index = shader_[phi].imm;
    const Value merge = phi - index - 1, branch = shader_[merge].imm;
    if (shader_[merge].op != Op::EndIf || shader_.arm_jumps(merge)) return {};
    const Steadiness first = values_[shader_.operand(shader_[branch].imm, index)];
    const Steadiness second = values_[shader_.operand(merge, index)];
    if (first.constant && first == second) return first;
    return {values_[branch].is_steady && first.is_steady && second.is_steady};
  }

  // Two steady values make a steady output only if every vertex gets both, so that the later one counts for all.
  void store(Rate rate, uint32_t slot, Value stored, bool by_all) {
    if (slot >= user_slot_count) return;
    Steadiness& output = outputs_.at(static_cast<size_t>(rate))[slot];
    Stores& stores = stores_.at(static_cast<size_t>(rate))[slot];
    const Steadiness& now = values_[stored];
    stores.are_by_all &= by_all;
    stores.agree &= stores.last == no_value || stores.last == stored || (now.constant && now == output);
    const bool was_steady = stores.last == no_value || output.is_steady;
    output = stores.agree ? now : Steadiness{was_steady && now.is_steady && stores.are_by_all};
    stores.last = stored;
  }

  struct Stores {
    Value last = no_value;
    bool agree = true, are_by_all = true;
  };

  const ir::Shader& shader_;
  const SteadyOutputs& inputs_;
  std::vector<Steadiness> values_;
  SteadyOutputs outputs_;
  std::array<std::array<Stores, user_slot_count>, 2> stores_;
};

}  // namespace

SteadyOutputs find_steady_outputs(const ir::Shader& shader, const SteadyOutputs& inputs) {
  return SteadinessFinder(shader, inputs).run();
}

}  // namespace fossilstat::builtin::lower
