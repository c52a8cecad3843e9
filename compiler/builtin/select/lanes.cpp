// What involves other lanes or the rasteriser: interpolation, derivatives, exports, barriers and subgroups.
#include <algorithm>

#include "compiler/builtin/select/selector.h"
#include "core/error.h"

namespace fossilstat::builtin::select {
namespace {

using isa::dpp::quad_perm;

// Which lanes of the quad a derivative subtracts, and from which, in the order of the operations.
constexpr std::array<std::array<uint32_t, 2>, 4> derivative_lanes = {{
    {quad_perm(0, 0, 0, 0), quad_perm(1, 1, 1, 1)},
    {quad_perm(0, 0, 0, 0), quad_perm(2, 2, 2, 2)},
    {quad_perm(0, 0, 2, 2), quad_perm(1, 1, 3, 3)},
    {quad_perm(0, 1, 0, 1), quad_perm(2, 3, 2, 3)},
}};

// In the order of mir::Reduction.
constexpr std::array reducible = {IrOp::IAdd, IrOp::IMul, IrOp::IMin, IrOp::IMax, IrOp::UMin, IrOp::UMax, IrOp::And,
                                  IrOp::Or,   IrOp::Xor,  IrOp::FAdd, IrOp::FMul, IrOp::FMin, IrOp::FMax};

void describe_barrier(mir::Instruction& instruction, uint32_t bits) {
  namespace barrier = mir::barrier;
  if ((bits & ir::BarrierExecution) != 0) instruction.mods.offset |= barrier::execution;
  if ((bits & ir::BarrierShared) != 0) instruction.storage |= mir::storage::shared;
  if ((bits & ir::BarrierGlobal) != 0) instruction.storage |= mir::storage::global;
  if (instruction.storage == 0) return;
  const int32_t scope = (bits & ir::BarrierGlobal) != 0 ? barrier::device : barrier::workgroup;
  instruction.mods.offset |= barrier::acquire | barrier::release | scope;
}

}  // namespace

Temp Selector::quad_swizzled(Op op, mir::Operands operands, uint32_t pattern) {
  const Temp result = b_.value(op, operands);
  mir::Instruction& instruction = b_.last();
  instruction.encoding = isa::Encoding::Dpp;
  instruction.mods.dpp_control = pattern;
  instruction.mods.bound_control = true;
  instruction.whole_quads = true;
  return result;
}

void Selector::visit_fragment(Value value) {
  const ir::Instr& instr = in_[value];
  const auto interpolate = [&](Op op, mir::Operands operands) {
    const Temp result = b_.value(op, operands);
    b_.last().mods.attribute = instr.imm / 4;
    b_.last().mods.channel = instr.imm % 4;
    return result;
  };
  switch (instr.op) {
    case IrOp::Interpolate: {
      const Operand mask = get(source(value, 2));
      const Temp half_way = interpolate(Op::v_interp_p1_f32, {in_vgprs(source(value, 0)), mask});
      return define(value, interpolate(Op::v_interp_p2_f32, {in_vgprs(source(value, 1)), half_way, mask}));
    }
    case IrOp::InterpolateFlat:
      define(value, interpolate(Op::v_interp_mov_f32, {get(source(value, 0))}));
      b_.last().mods.offset = static_cast<int32_t>(instr.aux);
      return;
    case IrOp::Terminate:
    case IrOp::Demote: {
      const Value when = source(value, 0);
      const Pseudo kill = instr.op == IrOp::Terminate ? Pseudo::Discard : Pseudo::Demote;
      if (!get(when).is_constant()) return emit_conditional(kill, when, !is_scalar(when));
      b_.emit(kill, {}, {get(when)});
      return;
    }
    case IrOp::IsHelper: return define(value, b_.value(Pseudo::IsHelper, masks_.rc, {}));
    case IrOp::Export: {
      const bool compressed = (instr.aux & ir::ExportCompressed) != 0;
      std::array<Operand, 4> channels;
      uint8_t mask = 0;
      for (unsigned i = 0; i < (compressed ? 2 : 4); ++i) {
        if (in_[source(value, i)].op == IrOp::Undef) continue;
        channels[i] = in_vgprs(source(value, i));
        mask |= compressed ? 3U << 2 * i : 1U << i;
      }
      isa::Modifiers& mods = b_.emit(Op::exp, {}, channels).mods;
      mods.mask = mask;
      mods.target = instr.imm;
      mods.compressed = compressed;
      mods.done = (instr.aux & ir::ExportDone) != 0;
      mods.valid_mask = (instr.aux & ir::ExportValidMask) != 0;
      return;
    }
    default: {
      if (instr.type == ir::b64) throw Unsupported("derivatives of doubles");
      const auto [from, to] = derivative_lanes[static_cast<size_t>(instr.op) - static_cast<size_t>(IrOp::DdxCoarse)];
      const Operand x = in_vgprs(source(value, 0));
      // Both coarse derivatives start from the quad's first lane.
      Operand own;
      Operand& origin = from == quad_perm(0, 0, 0, 0) ? converted(source(value, 0), Form::QuadOrigin) : own;
      if (origin.is_absent()) origin = quad_swizzled(Op::v_mov_b32, {x}, from);
      return define(value, quad_swizzled(instr.type == ir::b16 ? Op::v_sub_f16 : Op::v_sub_f32, {x, origin}, to));
    }
  }
}

// Lane i reads lane i ^ mask, which lies in the same 32 lanes.
Operand Selector::exchange(Operand dword, uint32_t mask) {
  constexpr uint32_t row_size = 16;
  if (mask >= row_size) {
    // Four bits for each lane of a row name the lane of the other row that it reads.
    const uint64_t lanes = 0xfedcba9876543210U ^ (mask - row_size) * 0x1111111111111111U;
    const Operand first_eight = in_register(constant(lanes));
    const Operand last_eight = in_register(constant(lanes >> 32));
    return b_.value(Op::v_permlanex16_b32, {dword, first_eight, last_eight, mir::undefined(mir::v1)});
  }
  const Temp result = quad_swizzled(Op::v_mov_b32, {dword}, isa::dpp::row_xmask + mask);
  b_.last().whole_quads = false;
  return result;
}

Operand Selector::move_between_lanes(Value value, Operand dword) {
  const ir::Instr& instr = in_[value];
  if (!dword.is_vgpr()) return dword;
  if (instr.op == IrOp::QuadSwizzle) return quad_swizzled(Op::v_mov_b32, {dword}, instr.imm);
  if (instr.op == IrOp::ReadFirst) return b_.value(Op::v_readfirstlane_b32, {dword});
  const Value lane = source(value, 1);
  if (in_[lane].op == IrOp::Xor && in_[source(lane, 0)].op == IrOp::LaneIndex) {
    const Operand mask = get(source(lane, 1));
    if (mask.is_constant() && mask.bits < 32) return exchange(dword, mask.bits);
  }
  if (instr.op == IrOp::Shuffle && spread_[lane] == opt::Spread::Divergent) {
    return b_.value(Pseudo::Shuffle, mir::v1, {dword, in_vgprs(lane)});
  }
  const Operand index = in_sgprs(lane);
  return b_.value(Op::v_readlane_b32,
                  {dword, index.is_constant() ? constant(index.bits % in_.info.target.wave_size) : index});
}

Operand Selector::count_below(Operand low, Operand high) {
  const Temp count = valu(Op::v_mbcnt_lo_u32_b32, {low, constant(0)});
  return masks_.rc == mir::s1 ? count : valu(Op::v_mbcnt_hi_u32_b32, {high, count});
}

void Selector::visit_subgroup(Value value) {
  const ir::Instr& instr = in_[value];
  const Value data = instr.operand_count == 0 ? ir::no_value : source(value, 0);
  const bool is_narrow = masks_.rc == mir::s1;
  switch (instr.op) {
    case IrOp::Barrier: return describe_barrier(b_.emit(Pseudo::Barrier), instr.imm);
    case IrOp::Allocate:
      b_.emit(Op::s_sendmsg, {}, {in_register(in_sgprs(data))}).mods.offset = isa::message_allocate;
      return;
    case IrOp::LaneIndex: return define(value, count_below(constant(UINT32_MAX), constant(UINT32_MAX)));
    case IrOp::CountBelow: return define(value, count_below(part(data, 0), part(data, 1)));
    case IrOp::Ballot: {
      const Operand lanes = salu(masks_.s_and, {as_mask(data), masks_.exec});
      return is_narrow ? define_parts(value, std::array{lanes, constant(0)}) : define(value, lanes);
    }
    case IrOp::InverseBallot: {
      const Operand lanes = is_narrow ? part(data, 0) : in_sgprs(data);
      return define(value, lanes.is_vgpr() ? b_.value(Op::v_readfirstlane_b32, {lanes}) : in_register(lanes));
    }
    case IrOp::VoteAny: return define(value, salu_with_scc(masks_.s_and, {as_mask(data), masks_.exec}));
    case IrOp::VoteAll: {
      const Temp dissenters = salu(masks_.s_andn2, {masks_.exec, as_mask(data)});
      return define(value, salu(masks_.s_cmp_eq, {dissenters, masks_.none}));
    }
    case IrOp::Clock: {
      const Temp time = b_.value(Op::s_memrealtime, mir::s2, {});
      b_.last().is_volatile = true;
      return define(value, time);
    }
    case IrOp::Elect:
      return define(value, salu(masks_.s_lshl, {masks_.constant(1), salu(masks_.s_ff1, {masks_.exec})}));
    case IrOp::Reduce:
    case IrOp::InclusiveScan:
    case IrOp::ExclusiveScan: {
      const Pseudo kind = instr.op == IrOp::Reduce          ? Pseudo::Reduce
                          : instr.op == IrOp::InclusiveScan ? Pseudo::InclusiveScan
                                                            : Pseudo::ExclusiveScan;
      mir::Instruction& reduction = b_.emit(kind, {b_.temp(class_of(value))}, {in_vgprs(data)});
      reduction.reduction =
          static_cast<mir::Reduction>(std::ranges::find(reducible, static_cast<IrOp>(instr.imm)) - reducible.begin());
      reduction.reduction_bits = instr.type.bits;
      if (instr.op == IrOp::Reduce) reduction.cluster_size = instr.aux;
      return define(value, reduction.result());
    }
    default: {
      std::vector<Operand> dwords;
      for (unsigned i = 0; i < get(data).dwords(); ++i) dwords.push_back(move_between_lanes(value, part(data, i)));
      return define_parts(value, dwords);
    }
  }
}

}  // namespace fossilstat::builtin::select
