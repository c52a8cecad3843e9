#include "compiler/builtin/opt/analysis.h"

#include <algorithm>
#include <utility>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/ir/range.h"

namespace fossilstat::builtin::opt {
namespace {

bool is_heap(const ir::Instr& pointer) {
  const ArgumentKind kind = ir::unpack_argument(pointer.imm).kind;
  return pointer.op == Op::Arg && (kind == ArgumentKind::ResourceHeap || kind == ArgumentKind::SamplerHeap);
}

}  // namespace

Structure::Structure(const ir::Shader& shader)
    : shader_(shader), scopes_(shader.size()), next_jump_(shader.size(), no_value) {
  Value open = no_value;
  for (Value value = 0; value < shader.size(); ++value) {
    const ir::Instr& instr = shader[value];
    if (instr.op == Op::Else || instr.op == Op::EndIf || instr.op == Op::EndLoop) open = scopes_[open];
    scopes_[value] = open;
    if (instr.op == Op::If || instr.op == Op::Else || instr.op == Op::Loop) open = value;
    if (!instr.is_jump()) continue;
    next_jump_[value] = next_jump_[instr.imm];
    next_jump_[instr.imm] = value;
  }
}

Value Structure::construct(Value marker) const {
  const ir::Instr& instr = shader_[marker];
  if (instr.op == Op::If || instr.op == Op::Loop) return marker;
  return instr.op == Op::Else ? shader_[instr.imm].imm : instr.imm;
}

unsigned Structure::count_jumps(Value loop, Op op) const {
  unsigned count = 0;
  for_each_jump(loop, [&](Value jump) { count += shader_[jump].op == op; });
  return count;
}

Value merge_of(const ir::Shader& shader, Value edge) {
  const ir::Instr& instr = shader[edge];
  if (instr.op == Op::Break) return shader[instr.imm].imm;
  return instr.op == Op::Else || instr.op == Op::Continue ? instr.imm : edge;
}

bool contains(const ir::Shader& shader, Op op) {
  return std::ranges::find(shader.instrs, op, &ir::Instr::op) != shader.instrs.end();
}

Value last_before(const ir::Shader& shader, Value end) {
  while (shader[end - 1].op == Op::Const || shader[end - 1].op == Op::Undef) --end;
  return end - 1;
}

Value find_exit(const ir::Shader& shader, Value begin, Value end, Op jump) {
  for (Value at = begin; at < end; ++at) {
    if (shader[at].op == Op::Loop) at = shader[at].imm;
    if (shader[at].op != Op::If) continue;
    const Value middle = shader[at].imm;
    if (shader[last_before(shader, middle)].op == jump && shader[middle].imm == middle + 1) return at;
    at = shader[middle].imm;
  }
  return end;
}

std::vector<uint8_t> find_live(const ir::Shader& shader, const Structure& structure) {
  std::vector<uint8_t> live(shader.size());
  std::vector<Value> pending;
  const auto need = [&](Value value) {
    if (std::exchange(live[value], 1) == 0) pending.push_back(value);
  };
  std::vector<Value> loops;
  for (Value value = 0; value < shader.size(); ++value) {
    const ir::Instr& instr = shader[value];
    if (has_trait(instr.op, ir::trait::effect)) need(value);
    if (instr.op == Op::Loop) loops.push_back(value);
    if (instr.op == Op::EndLoop) loops.pop_back();
    // It may be waiting for another invocation's store.
    if ((instr.flags & ir::flag::coherent) != 0 && !loops.empty()) need(loops.back());
    // Nothing follows a loop without a Break, so it cannot be taken to end.
    if (instr.op == Op::EndLoop && instr.aux != 0) need(instr.imm);
  }
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    const ir::Instr& instr = shader[value];
    if (instr.is_leaf()) continue;
    if (structure.scope(value) != no_value) need(structure.construct(structure.scope(value)));
    if (instr.op == Op::Phi) {
      need(structure.construct(value - instr.imm - 1));
      structure.for_each_input(value, need);
    } else if (instr.op == Op::Loop) {
      structure.for_each_jump(value, need);
    } else if (!instr.is_jump()) {
      for (const Value operand : shader.operands(value)) need(operand);
    }
  }
  return live;
}

bool may_speculate(const ir::Shader& shader, Value value) {
  // A descriptor at a fixed place in a set is there to be read, and a buffer checks its own bounds. A place in a heap
  // may hold anything, unless the shader does use it.
  const auto is_fixed_load = [&](Value load) {
    if (shader[load].op != Op::LoadConstant || shader[shader.operand(load, 1)].op != Op::Const) return false;
    const Value address = shader.operand(load, 0);
    return shader[address].op == Op::Pack64 && !is_heap(shader[shader.operand(address, 0)]);
  };
  const ir::Instr& instr = shader[value];
  switch (instr.op) {
    case Op::Const:
    case Op::Undef:
    case Op::Arg:
    case Op::Vec:
    case Op::Extract:
    case Op::LaneIndex:
    case Op::Interpolate:
    case Op::InterpolateFlat: return true;
    case Op::LoadConstant: return is_fixed_load(value);
    case Op::LoadBuffer: return instr.is_pure() && is_fixed_load(shader.operand(value, 0));
    default: return has_trait(instr.op, ir::trait::arithmetic);
  }
}

Space space_of(Op access) {
  if (access >= Op::LoadShared && access <= Op::AtomicShared) return SharedSpace;
  if (access == Op::LoadScratch || access == Op::StoreScratch) return ScratchSpace;
  return access >= Op::ImageSample ? ImageSpace : BufferSpace;
}

Sum split_sum(const ir::Shader& shader, Value value) {
  const ir::Instr& instr = shader[value];
  if (instr.op == Op::Const) return {no_value, static_cast<int64_t>(instr.constant())};
  if (instr.op != Op::IAdd || shader[shader.operand(value, 1)].op != Op::Const) return {value};
  const Value base = shader.operand(value, 0);
  const int64_t constant = ir::sign_extend(shader[shader.operand(value, 1)].constant(), instr.type.bits);
  const bool fits = constant >= 0 && ((instr.flags & ir::flag::no_wrap) != 0 ||
                                      ir::largest_value(shader, base) + constant <= UINT32_MAX);
  return {base, constant, instr.type == ir::b32 && !fits};
}

}  // namespace fossilstat::builtin::opt
