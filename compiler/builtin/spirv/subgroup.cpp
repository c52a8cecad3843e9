// Subgroup operations, and the choice of a wave size.
#include <algorithm>
#include <bit>

#include "compiler/builtin/spirv/context.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

struct CombiningForm {
  uint32_t opcode;
  Op op;
  Kind operands;
};

constexpr CombiningForm combining_forms[] = {
    {spv::OpGroupNonUniformIAdd, Op::IAdd, Kind::Int},      {spv::OpGroupNonUniformFAdd, Op::FAdd, Kind::Float},
    {spv::OpGroupNonUniformIMul, Op::IMul, Kind::Int},      {spv::OpGroupNonUniformFMul, Op::FMul, Kind::Float},
    {spv::OpGroupNonUniformSMin, Op::IMin, Kind::Int},      {spv::OpGroupNonUniformUMin, Op::UMin, Kind::Int},
    {spv::OpGroupNonUniformFMin, Op::FMin, Kind::Float},    {spv::OpGroupNonUniformSMax, Op::IMax, Kind::Int},
    {spv::OpGroupNonUniformUMax, Op::UMax, Kind::Int},      {spv::OpGroupNonUniformFMax, Op::FMax, Kind::Float},
    {spv::OpGroupNonUniformBitwiseAnd, Op::And, Kind::Int}, {spv::OpGroupNonUniformBitwiseOr, Op::Or, Kind::Int},
    {spv::OpGroupNonUniformBitwiseXor, Op::Xor, Kind::Int}, {spv::OpGroupNonUniformLogicalAnd, Op::And, Kind::Bool},
    {spv::OpGroupNonUniformLogicalOr, Op::Or, Kind::Bool},  {spv::OpGroupNonUniformLogicalXor, Op::Xor, Kind::Bool},
    {spv::OpGroupIAddNonUniformAMD, Op::IAdd, Kind::Int},   {spv::OpGroupFAddNonUniformAMD, Op::FAdd, Kind::Float},
    {spv::OpGroupFMinNonUniformAMD, Op::FMin, Kind::Float}, {spv::OpGroupUMinNonUniformAMD, Op::UMin, Kind::Int},
    {spv::OpGroupSMinNonUniformAMD, Op::IMin, Kind::Int},   {spv::OpGroupFMaxNonUniformAMD, Op::FMax, Kind::Float},
    {spv::OpGroupUMaxNonUniformAMD, Op::UMax, Kind::Int},   {spv::OpGroupSMaxNonUniformAMD, Op::IMax, Kind::Int},

};

Components combine_lanes(Context& c, Instruction in, const CombiningForm& form) {
  Op op = Op::Reduce;
  const unsigned wave_size = c.info.target.wave_size;
  uint64_t cluster = wave_size;
  switch (in[4]) {
    case spv::GroupOperationReduce: break;
    case spv::GroupOperationInclusiveScan: op = Op::InclusiveScan; break;
    case spv::GroupOperationExclusiveScan: op = Op::ExclusiveScan; break;
    case spv::GroupOperationClusteredReduce: cluster = std::min<uint64_t>(c.constant(in[6]), wave_size); break;
    default: throw Unsupported("group operation {}", in[4]);
  }
  require(std::has_single_bit(cluster), "a cluster's size is no power of two");
  const ir::Attributes attributes{static_cast<uint32_t>(form.op), static_cast<uint32_t>(cluster)};
  return c.numbers(in[5], form.operands).map([&](Value x) {
    return cluster == 1 ? x : c.b.emit(op, {}, {x}, attributes);
  });
}

Value lane_index(Context& c) { return c.b.emit(Op::LaneIndex, ir::b32, {}); }

// Without the bits of lanes that a subgroup of that size lacks.
Value mask_within(Context& c, Value mask, uint32_t lanes) {
  return lanes == 64 ? mask : c.op(Op::Pack64, c.op(Op::Low, mask), c.b.u32(0));
}

Value ballot_mask(Context& c, Id id) {
  require(c.type_of(id).bits == 32, "an operand has the wrong type");
  return mask_within(c, c.reinterpret(c.integers(id).slice(0, 2), ir::b64)[0], c.subgroup_size);
}

Components ballot(Context& c, Id predicate) {
  const Value mask = mask_within(c, c.op(Op::Ballot, c.booleans(predicate)[0]), c.info.target.wave_size);
  Components dwords = c.reinterpret({mask}, ir::b32);
  dwords.append({{c.b.u32(0), c.b.u32(0)}});
  return dwords;
}

Value bit_of_mask(Context& c, Value mask, Value bit) {
  const Value low = c.op(Op::Low, c.shift(Op::UShr, mask, bit));
  const Value masked = c.op(Op::And, low, c.b.u32(1));
  return c.op(Op::INe, masked, c.b.u32(0));
}

Value count_ballot_bits(Context& c, Instruction in) {
  const Value mask = ballot_mask(c, in[5]);
  if (in[4] == spv::GroupOperationReduce) return c.op(Op::BitCount, mask);
  if (in[4] == spv::GroupOperationExclusiveScan) return c.op(Op::CountBelow, mask);
  // Bit 0 counts for every lane, and each other bit for the lanes above the one below it.
  const Value low = c.op(Op::Low, mask);
  const Value first = c.op(Op::And, low, c.b.u32(1));
  return c.op(Op::IAdd, c.op(Op::CountBelow, c.shift_by(Op::UShr, mask, 1)), first);
}

Value all_equal(Context& c, Id id) {
  const Op equal = c.type_of(id).scalar == Kind::Float ? Op::FEq : Op::IEq;
  Value agrees = c.b.boolean(true);
  for (const Value x : c.numbers(id)) agrees = c.op(Op::And, agrees, c.op(equal, x, c.op(Op::ReadFirst, x)));
  return c.op(Op::VoteAll, agrees);
}

Components from_lane(Context& c, Op op, Id id, Value lane) {
  return c.numbers(id).map([&](Value x) { return c.b.alu(op, x, lane); });
}

Components swizzle_quads(Context& c, Id id, uint32_t pattern) {
  return c.numbers(id).map([&](Value x) { return c.b.emit(Op::QuadSwizzle, {}, {x}, {pattern}); });
}

// Reads from the lane whose bits within `cluster` are those of `wanted`, and whose others are this lane's.
Components shuffle_within(Context& c, Id id, Value wanted, uint32_t cluster) {
  const Value own = lane_index(c);
  const Value base = c.op(Op::And, own, c.b.u32(~(cluster - 1)));
  return from_lane(c, Op::Shuffle, id, c.op(Op::Or, base, c.op(Op::And, wanted, c.b.u32(cluster - 1))));
}

Components broadcast_in_quads(Context& c, Instruction in) {
  const Value index = c.word(in[5]);
  if (const std::optional<uint64_t> known = c.b.as_constant(index)) return swizzle_quads(c, in[4], (*known & 3) * 0x55);
  Components chosen = swizzle_quads(c, in[4], 0);
  for (uint32_t lane = 1; lane < 4; ++lane) {
    const Value is_it = c.op(Op::IEq, index, c.b.u32(lane));
    chosen = swizzle_quads(c, in[4], lane * 0x55).zip(chosen, [&](Value x, Value y) { return c.select(is_it, x, y); });
  }
  return chosen;
}

std::optional<Components> subgroup_result(Context& c, Instruction in) {
  const auto scalar = [&](Value value) { return Components{value}; };
  const auto count = [&](Value value) {
    require(c.type(in[1]).kind == Kind::Int, "a result does not match its type");
    return scalar(c.resize(value, c.type(in[1]).leaf_type()));
  };
  const auto from_first = [&](Id id) { return c.numbers(id).map([&](Value x) { return c.op(Op::ReadFirst, x); }); };
  const auto relative_lane = [&](Op op) {
    const Value own = lane_index(c);
    return c.op(op, own, c.word(in[5]));
  };
  switch (in.opcode()) {
    case spv::OpGroupNonUniformElect: return scalar(c.b.emit(Op::Elect, ir::b1, {}));
    case spv::OpGroupNonUniformAll: return scalar(c.op(Op::VoteAll, c.booleans(in[4])[0]));
    case spv::OpGroupNonUniformAny: return scalar(c.op(Op::VoteAny, c.booleans(in[4])[0]));
    case spv::OpGroupNonUniformAllEqual: return scalar(all_equal(c, in[4]));
    case spv::OpGroupNonUniformBroadcast: return from_lane(c, Op::ReadLane, in[4], c.word(in[5]));
    case spv::OpGroupNonUniformBroadcastFirst: return from_first(in[4]);
    case spv::OpGroupNonUniformBallot: return ballot(c, in[4]);
    case spv::OpGroupNonUniformInverseBallot: return scalar(c.op(Op::InverseBallot, ballot_mask(c, in[4])));
    case spv::OpGroupNonUniformBallotBitExtract: {
      const Value mask = ballot_mask(c, in[4]);
      return scalar(bit_of_mask(c, mask, c.word(in[5])));
    }
    case spv::OpGroupNonUniformBallotBitCount: return count(count_ballot_bits(c, in));
    case spv::OpGroupNonUniformBallotFindLSB: return count(c.op(Op::FindLsb, ballot_mask(c, in[4])));
    case spv::OpGroupNonUniformBallotFindMSB: return count(c.op(Op::UFindMsb, ballot_mask(c, in[4])));
    case spv::OpGroupNonUniformShuffle: return from_lane(c, Op::Shuffle, in[4], c.word(in[5]));
    case spv::OpGroupNonUniformShuffleXor: return from_lane(c, Op::Shuffle, in[4], relative_lane(Op::Xor));
    case spv::OpGroupNonUniformShuffleUp: return from_lane(c, Op::Shuffle, in[4], relative_lane(Op::ISub));
    case spv::OpGroupNonUniformShuffleDown: return from_lane(c, Op::Shuffle, in[4], relative_lane(Op::IAdd));
    case spv::OpGroupNonUniformRotateKHR: {
      const unsigned wave_size = c.info.target.wave_size;
      const uint32_t cluster = in.size() > 6 ? std::min<uint64_t>(c.constant(in[6]), wave_size) : wave_size;
      return shuffle_within(c, in[4], relative_lane(Op::IAdd), cluster);
    }
    case spv::OpGroupNonUniformQuadBroadcast: return broadcast_in_quads(c, in);
    case spv::OpGroupNonUniformQuadSwap: {
      require(c.constant(in[5]) < 3, "a quad has no such direction");
      return swizzle_quads(c, in[4], 0b11100100 ^ (c.constant(in[5]) + 1) * 0x55);
    }
    case spv::OpSubgroupBallotKHR: return ballot(c, in[3]);
    case spv::OpSubgroupFirstInvocationKHR: return from_first(in[3]);
    case spv::OpSubgroupReadInvocationKHR: return from_lane(c, Op::ReadLane, in[3], c.word(in[4]));
    case spv::OpSubgroupAllKHR: return scalar(c.op(Op::VoteAll, c.booleans(in[3])[0]));
    case spv::OpSubgroupAnyKHR: return scalar(c.op(Op::VoteAny, c.booleans(in[3])[0]));
    case spv::OpSubgroupAllEqualKHR: return scalar(all_equal(c, in[3]));
    default: {
      const auto* form = std::ranges::find(combining_forms, in.opcode(), &CombiningForm::opcode);
      if (form == std::end(combining_forms)) return std::nullopt;
      return combine_lanes(c, in, *form);
    }
  }
}

}  // namespace

// As RADV does, it takes 64 lanes unless half of them would always be idle. A pipeline that requires full subgroups
// has workgroups that are a multiple of the size, so it gets them either way.
//
// Before SPIR-V 1.6, a shader may count on SubgroupSize being the device's 64 unless its pipeline lets that vary. A
// small workgroup is then a subgroup of 64 whose upper lanes are inactive, which a wave of 32 runs just as well.
void choose_wave_size(Context& c, bool has_workgroup) {
  constexpr uint32_t version_1_6 = 0x10600;
  const uint32_t required = c.stage.required_subgroup_size;
  if (required != 0 && required != 32 && required != 64) throw Unsupported("a required subgroup size of {}", required);
  const bool is_small = has_workgroup && c.info.workgroup_invocations() <= wave32.wave_size;
  c.info.target = required == 32 || (required == 0 && is_small) ? wave32 : wave64;
  const bool may_differ = required != 0 || c.stage.allows_varying_subgroup_size || c.stage.spirv[1] >= version_1_6;
  c.subgroup_size = may_differ ? c.info.target.wave_size : wave64.wave_size;
}

bool translate_subgroup(Context& c, Instruction in) {
  const std::optional<Components> result = subgroup_result(c, in);
  if (result) c.define(in, *result);
  return result.has_value();
}

}  // namespace fossilstat::builtin::spirv
