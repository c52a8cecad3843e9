#include <algorithm>
#include <numeric>

#include "compiler/builtin/opt/analysis.h"

// Divergence analysis: which values all active lanes agree on, so that one SGPR can hold them.
//
//   a = load uniform       scalar
//   f = a * 2.0            uniform: the scalar unit has no floats
//   if (id < 4) { ... }
//   x = phi a, 0           divergent, since lanes come by different edges
//
// Every value starts as scalar, and a worklist raises it along its uses and from each branch to the phis that it
// decides.
namespace fossilstat::builtin::opt {
namespace {

bool is_scalar_load(const ir::Instr& instr) {
  const bool has_scalar_form = instr.op == Op::LoadConstant || instr.op == Op::LoadBuffer || instr.op == Op::LoadGlobal;
  return has_scalar_form && instr.is_pure() && instr.type.bits >= 32;
}

bool is_always_scalar(const ir::Shader& shader, const ir::Instr& instr) {
  return has_trait(instr.op, ir::trait::uniform) ||
         (instr.op == Op::Reduce && instr.aux == shader.info.target.wave_size);
}

// The least that an instruction's result is, whatever its operands are.
Spread own_spread(const ir::Shader& shader, Value value) {
  const ir::Instr& instr = shader[value];
  if (is_always_scalar(shader, instr) || is_scalar_load(instr)) return Spread::Scalar;
  if (has_trait(instr.op, ir::trait::divergent)) return Spread::Divergent;
  switch (instr.op) {
    case Op::Arg: return is_vgpr(ir::unpack_argument(instr.imm).kind) ? Spread::Divergent : Spread::Scalar;
    case Op::Const:
    case Op::Undef:
    case Op::Vec:
    case Op::Extract:
    case Op::Phi: return Spread::Scalar;
    case Op::SDot4:
    case Op::UDot4:
    case Op::PackUint16:
    case Op::PackSint16: return Spread::Uniform;
    case Op::ILt:
    case Op::IGe:
    case Op::ULt:
    case Op::UGe: return shader[shader.operand(value, 0)].type == ir::b64 ? Spread::Uniform : Spread::Scalar;
    default: break;
  }
  const bool is_integer = has_trait(instr.op, ir::trait::arithmetic) && !has_trait(instr.op, ir::trait::floating);
  return is_integer || instr.type == ir::no_type ? Spread::Scalar : Spread::Uniform;
}

class DivergenceAnalysis {
 public:
  explicit DivergenceAnalysis(const ir::Shader& shader)
      : shader_(shader), spread_(shader.size()), jumps_(shader.size()), loop_of_(shader.size()) {
    find_users();
    find_jumps();
  }

  std::vector<Spread> run() {
    for (Value value = 0; value < shader_.size(); ++value) raise(value, own_spread(shader_, value));
    while (!pending_.empty()) {
      const Value raised = pending_.back();
      pending_.pop_back();
      pass_on(raised);
    }
    return std::move(spread_);
  }

 private:
  static constexpr uint8_t holds_break = 1, holds_continue = 2;

  template <class Visit>
  void for_each_use(Visit visit) const {
    for (Value value = 0; value < shader_.size(); ++value) {
      const bool is_edge = has_trait(shader_[value].op, ir::trait::control) && shader_[value].op != Op::If;
      Value user = is_edge ? merge_of(shader_, value) : value;
      for (const Value operand : shader_.operands(value)) visit(operand, is_edge ? ++user : user);
    }
  }

  void find_users() {
    first_user_.resize(shader_.size() + 1);
    for_each_use([&](Value operand, Value) { ++first_user_[operand]; });
    std::partial_sum(first_user_.begin(), first_user_.end(), first_user_.begin());
    users_.resize(first_user_.back());
    for_each_use([&](Value operand, Value user) { users_[--first_user_[operand]] = user; });
  }

  // Notes which jumps out of itself each if holds.
  void find_jumps() {
    std::vector<Value> open;
    for (Value value = 0; value < shader_.size(); ++value) {
      const ir::Instr& instr = shader_[value];
      if (instr.op == Op::If || instr.op == Op::Loop) open.push_back(value);
      if (instr.op == Op::EndIf || instr.op == Op::EndLoop) open.pop_back();
      if (instr.is_jump()) {
        jumps_[open.back()] |= instr.op == Op::Break ? holds_break : holds_continue;
        loop_of_[open.back()] = instr.imm;
      } else if (instr.op == Op::EndIf && jumps_[instr.imm] != 0) {
        jumps_[open.back()] |= jumps_[instr.imm];
        loop_of_[open.back()] = loop_of_[instr.imm];
      }
    }
  }

  void raise(Value value, Spread spread) {
    if (spread <= spread_[value]) return;
    spread_[value] = spread;
    pending_.push_back(value);
  }

  void pass_on(Value value) {
    if (has_trait(shader_[value].op, ir::trait::control)) spread_control(value);
    for (uint32_t i = first_user_[value]; i < first_user_[value + 1]; ++i) {
      const ir::Instr& user = shader_[users_[i]];
      // A scalar load reads a uniform address from any one lane.
      if (is_always_scalar(shader_, user) || (is_scalar_load(user) && spread_[value] == Spread::Uniform)) continue;
      raise(users_[i], spread_[value]);
    }
  }

  // A merge is divergent when lanes may reach it by different edges, or in different iterations.
  void spread_control(Value marker) {
    const ir::Instr& instr = shader_[marker];
    if (spread_[marker] != Spread::Divergent) return;
    if (instr.op != Op::If) {
      const uint32_t phis = shader_.phi_count(marker);
      for (uint32_t i = 1; i <= phis; ++i) raise(marker + i, Spread::Divergent);
      return;
    }
    raise(shader_[instr.imm].imm, Spread::Divergent);
    if ((jumps_[marker] & holds_continue) != 0) raise(loop_of_[marker], Spread::Divergent);
    if (jumps_[marker] != 0) raise(shader_[loop_of_[marker]].imm, Spread::Divergent);
  }

  const ir::Shader& shader_;
  std::vector<Spread> spread_;
  std::vector<uint32_t> first_user_;
  std::vector<Value> users_;
  std::vector<uint8_t> jumps_;
  std::vector<Value> loop_of_;
  std::vector<Value> pending_;
};

}  // namespace

std::vector<Spread> find_spread(const ir::Shader& shader) { return DivergenceAnalysis(shader).run(); }

}  // namespace fossilstat::builtin::opt
