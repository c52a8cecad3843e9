#include "compiler/builtin/select/select.h"

#include <algorithm>

#include "compiler/builtin/select/selector.h"
#include "core/error.h"

// Instruction selection, by macro expansion: each instruction of the IR becomes a few of the machine's, and the
// combiner joins them afterwards. The scalar unit computes once for the whole wave and leaves the VGPRs free, so it
// gets what the divergence analysis allows it.
//
//   u = iadd a, b      (all lanes agree)     ->     u:s1 = s_add_i32 a, b
//   x = iadd u, id     (they differ)                x:v1 = v_add_nc_u32 u, id
namespace fossilstat::builtin {
namespace select {

Selector::Selector(const ir::Shader& shader, mir::Program& program)
    : in_(shader),
      b_(program),
      masks_(program.masks()),
      live_(opt::find_live(shader, opt::Structure(shader))),
      uses_(count_uses(shader)),
      spread_(opt::find_spread(shader)),
      values_(shader.size()),
      first_part_(shader.size()),
      conversion_of_(shader.size()),
      conversions_(1) {
  program.body().reserve(2 * shader.size());
}

void Selector::run() {
  for (Value value = 0; value < in_.size(); ++value) {
    const ir::Instr& instr = in_[value];
    if (live_[value] == 0 && (instr.op == IrOp::If || instr.op == IrOp::Loop)) {
      value = instr.op == IrOp::If ? in_[instr.imm].imm : instr.imm;
    } else if (has_trait(instr.op, ir::trait::control)) {
      visit_marker(value);
    } else if (live_[value] != 0) {
      visit(value);
    }
  }
  b_.finish();
}

void Selector::visit(Value value) {
  const ir::Instr& instr = in_[value];
  if (has_trait(instr.op, ir::trait::arithmetic)) return visit_arithmetic(value);
  switch (instr.op) {
    case IrOp::Const:
    case IrOp::Undef:
    case IrOp::Phi:
    case IrOp::Vec: return;
    case IrOp::Extract: return define(value, part(source(value, 0), instr.imm));
    case IrOp::Arg: return define(value, b_.argument(ir::unpack_argument(instr.imm)));
    case IrOp::LoadConstant:
    case IrOp::LoadBuffer:
    case IrOp::LoadGlobal: return is_scalar(value) ? scalar_load(value) : vector_access(value);
    case IrOp::StoreBuffer:
    case IrOp::StoreGlobal:
    case IrOp::LoadScratch:
    case IrOp::StoreScratch: return vector_access(value);
    case IrOp::LoadShared:
    case IrOp::StoreShared: return shared_access(value);
    case IrOp::AtomicBuffer:
    case IrOp::AtomicGlobal:
    case IrOp::AtomicShared:
    case IrOp::AtomicTexel: return atomic(value);
    case IrOp::LoadTyped:
    case IrOp::LoadTexel:
    case IrOp::StoreTexel: return formatted_access(value);
    default: break;
  }
  if (instr.op >= IrOp::ImageSample && instr.op <= IrOp::ImageAtomic) return visit_image(value);
  if (instr.op >= IrOp::Interpolate && instr.op <= IrOp::Export) return visit_fragment(value);
  if (instr.op >= IrOp::Barrier) return visit_subgroup(value);
  throw CompileError("{} reached instruction selection", info(instr.op).name);
}

void Selector::visit_marker(Value value) {
  const ir::Instr& instr = in_[value];
  switch (instr.op) {
    case IrOp::If:
      scc_ = {};  // A comparison that only the branch reads can be fused into it.
      emit_conditional(Pseudo::If, source(value, 0), spread_[source(value, 0)] == opt::Spread::Divergent);
      open_.push_back({value, conversions_.size()});
      scc_ = {};
      return;
    case IrOp::Loop:
      open_loops_.push_back(open_.size());
      open_.push_back({value});
      record_edge(value);
      open_.back().conversions = conversions_.size();
      b_.emit(Pseudo::Loop);
      scc_ = {};
      open_.back().first_phi = b_.program().body().size();
      return emit_phis(value);
    case IrOp::Break:
    case IrOp::Continue:
      record_edge(value);
      b_.emit(instr.op == IrOp::Break ? Pseudo::Break : Pseudo::Continue);
      return;
    case IrOp::EndLoop:
      record_untaken_edge(value, instr.imm);
      complete_phis(instr.imm);
      open_loops_.pop_back();
      break;
    case IrOp::EndIf: record_untaken_edge(value, value); [[fallthrough]];
    default: record_edge(value);
  }
  scc_ = {};
  forget_conversions(open_.back().conversions);
  b_.emit(instr.op == IrOp::Else ? Pseudo::Else : instr.op == IrOp::EndIf ? Pseudo::EndIf : Pseudo::EndLoop);
  if (instr.op == IrOp::Else) return;
  open_.back().first_phi = b_.program().body().size();
  emit_phis(value);
  complete_phis(value);
  open_.pop_back();
}

void Selector::record_edge(Value edge) {
  const Value merge = opt::merge_of(in_, edge);
  Construct& construct = in_[edge].is_jump() ? open_[open_loops_.back()] : open_.back();
  Value phi = merge;
  for (const Value passed : in_.operands(edge)) {
    if (live_[++phi] == 0) continue;
    Operand operand = mir::undefined(class_of(phi));
    if (in_[passed].op != IrOp::Undef)
      operand = in_[phi].type == ir::b1 && !is_scalar(phi) ? as_mask(passed) : get(passed);
    (in_[merge].op == IrOp::Loop ? construct.entries : construct.exits).push_back(operand);
  }
}

// Nothing follows a loop that has no break, but in the machine IR every loop falls through.
void Selector::record_untaken_edge(Value closer, Value merge) {
  if (in_[closer - 1].op != IrOp::EndLoop || in_[closer - 1].aux == 0) return;
  std::vector<Operand>& passed = in_[merge].op == IrOp::Loop ? open_.back().entries : open_.back().exits;
  for (Value phi = merge + 1; phi <= merge + in_.phi_count(merge); ++phi) {
    if (live_[phi] != 0) passed.push_back(mir::undefined(class_of(phi)));
  }
}

void Selector::emit_phis(Value merge) {
  const Value end = merge + 1 + in_.phi_count(merge);
  for (Value phi = merge + 1; phi < end; ++phi) {
    const Pseudo kind = in_[phi].type == ir::b1 && !is_scalar(phi) ? Pseudo::MaskPhi : Pseudo::Phi;
    if (live_[phi] != 0) values_[phi] = b_.value(kind, class_of(phi), {});
  }
  // Splitting the wide ones must wait until the last phi is out.
  for (Value phi = merge + 1; phi < end; ++phi) {
    if (live_[phi] != 0) define(phi, values_[phi]);
  }
}

void Selector::complete_phis(Value merge) {
  const Construct& construct = open_.back();
  const std::vector<Operand>& passed = in_[merge].op == IrOp::Loop ? construct.entries : construct.exits;
  const auto first = live_.begin() + merge + 1;
  const size_t phis = std::count(first, first + in_.phi_count(merge), 1);
  std::vector<Operand> operands;
  for (size_t phi = 0; phi < phis; ++phi) {
    operands.clear();
    for (size_t at = phi; at < passed.size(); at += phis) operands.push_back(passed[at]);
    b_.program().body()[construct.first_phi + phi]->operands = b_.program().store(operands);
  }
}

}  // namespace select

mir::Program select_instructions(const ir::Shader& shader) {
  mir::Program program;
  program.info = shader.info;
  select::Selector(shader, program).run();
  remove_dead_instructions(program);
  return program;
}

void remove_dead_instructions(mir::Program& program) {
  std::vector<uint32_t> uses = mir::count_uses(program);
  const auto is_unread = [&](const mir::Operand& def) { return def.is_temp() && uses[def.id()] == 0; };
  std::vector<mir::Instruction*>& body = program.body();
  for (auto it = body.rbegin(); it != body.rend(); ++it) {
    mir::Instruction& instruction = **it;
    if (std::ranges::all_of(instruction.defs, is_unread) && !instruction.has_side_effects()) {
      for (const mir::Operand& operand : instruction.operands) {
        if (operand.is_temp()) --uses[operand.id()];
      }
      *it = nullptr;
    } else if (instruction.defs.size() == 2 && instruction.defs[1].reg == isa::scc && is_unread(instruction.defs[1])) {
      instruction.defs = instruction.defs.first(1);
    }
  }
  std::erase(body, nullptr);
}

}  // namespace fossilstat::builtin
