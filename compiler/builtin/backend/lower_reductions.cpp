#include <utility>

#include "compiler/builtin/backend/lower.h"
#include "core/error.h"

// Expands a subgroup's reduction or scan into steps that each combine a lane with another, twice as far away each time.
//
//   x = p_reduce iadd a, in clusters of 4     ->     t = a
//                                                    t += t of lane ^ 1
//                                                    t += t of lane ^ 2
//                                                    x = t
//
// A reduction is a butterfly, and a scan is Hillis and Steele's within each row. Both run on every lane of the wave,
// with the identity in those that were inactive. DPP reaches across a row of 16 lanes, v_permlanex16 across two rows,
// and only v_readlane across the halves of a wave of 64.
namespace fossilstat::builtin::backend {
namespace {

using mir::constant;
using mir::physical;
using mir::Reduction;

struct Combiner {
  Op op;  // for 64-bit integers: the comparison that picks the first operand, or what works on each half
  uint64_t identity;
};

// By Reduction, for 16, 32 and 64 bits.
Combiner combiner_of(Reduction reduction, unsigned bits) {
  constexpr Combiner none = {Op::none, 0};
  static constexpr Combiner table[][3] = {
      {none, {Op::v_add_nc_u32, 0}, {Op::v_add_co_u32, 0}},
      {none, {Op::v_mul_lo_u32, 1}, {Op::v_mul_lo_u32, 1}},
      {none, {Op::v_min_i32, INT32_MAX}, {Op::v_cmp_lt_i64, INT64_MAX}},
      {none, {Op::v_max_i32, 1U << 31}, {Op::v_cmp_gt_i64, 1ULL << 63}},
      {none, {Op::v_min_u32, UINT32_MAX}, {Op::v_cmp_lt_u64, UINT64_MAX}},
      {none, {Op::v_max_u32, 0}, {Op::v_cmp_gt_u64, 0}},
      {none, {Op::v_and_b32, UINT32_MAX}, {Op::v_and_b32, UINT64_MAX}},
      {none, {Op::v_or_b32, 0}, {Op::v_or_b32, 0}},
      {none, {Op::v_xor_b32, 0}, {Op::v_xor_b32, 0}},
      {{Op::v_add_f16, 0}, {Op::v_add_f32, 0}, {Op::v_add_f64, 0}},
      {{Op::v_mul_f16, 0x3c00}, {Op::v_mul_f32, 0x3f800000}, {Op::v_mul_f64, 0x3ffULL << 52}},
      {{Op::v_min_f16, 0x7c00}, {Op::v_min_f32, 0x7f800000}, {Op::v_min_f64, 0x7ffULL << 52}},
      {{Op::v_max_f16, 0xfc00}, {Op::v_max_f32, 0xff800000}, {Op::v_max_f64, 0xfffULL << 52}},
  };
  const Combiner combiner =
      reduction <= Reduction::FMax && bits <= 64 ? table[static_cast<unsigned>(reduction)][bits / 32] : none;
  if (combiner.op == Op::none) throw CompileError("no reduction works on {}-bit values of that kind", bits);
  return combiner;
}

class WaveReducer {
 public:
  WaveReducer(Builder& builder, const Instruction& instruction, Reg workspace)
      : builder_(builder),
        masks_(builder.masks()),
        instruction_(instruction),
        combiner_(combiner_of(instruction.reduction, instruction.reduction_bits)),
        dwords_(instruction.defs[0].dwords()),
        total_(workspace),
        other_(workspace + dwords_),
        scalar_(instruction.defs[1].reg) {}

  void run() {
    const Operand saved = physical(spare_sgprs, masks_.rc.dwords);
    builder_.emit(masks_.s_or_saveexec, {saved}, {masks_.all});
    for (unsigned i = 0; i < dwords_; ++i) {
      const Operand& source = instruction_.operands[0];
      builder_.emit(Op::v_cndmask_b32, {physical(total_ + i)},
                    {identity(i), source.is_temp() ? physical(source.reg + i) : identity(i), saved});
    }
    if (instruction_.pseudo == Pseudo::ExclusiveScan) shift_up_one_lane();
    if (instruction_.pseudo == Pseudo::Reduce)
      reduce();
    else
      scan();
    builder_.emit(masks_.s_mov, {masks_.exec}, {saved});

    const Reg result = instruction_.defs[0].reg;
    const bool is_in_last_lane = instruction_.reduces_wave();
    if (is_in_last_lane) read_lane(result.is_vgpr() ? scalar_ : result, instruction_.wave_size - 1);
    for (unsigned i = 0; i < dwords_ && result.is_vgpr(); ++i)
      builder_.emit(Op::v_mov_b32, {physical(result + i)}, {physical((is_in_last_lane ? scalar_ : total_) + i)});
  }

 private:
  Operand identity(unsigned dword) const { return constant(combiner_.identity >> 32 * dword); }

  void reduce() {
    constexpr std::array<uint32_t, 4> exchanges = {isa::dpp::quad_perm(1, 0, 3, 2), isa::dpp::quad_perm(2, 3, 0, 1),
                                                   isa::dpp::row_half_mirror, isa::dpp::row_mirror};
    for (unsigned step = 0; step < exchanges.size() && 1U << step < instruction_.cluster_size; ++step)
      combine_within_row(exchanges[step], false);
    if (instruction_.cluster_size < 32) return;
    fetch_from_other_row();
    combine(other_);
    if (instruction_.cluster_size == 32 || instruction_.wave_size == 32) return;
    read_lane(scalar_, 31);
    combine(scalar_);
  }

  void scan() {
    for (const unsigned distance : {1, 2, 4, 8}) combine_within_row(isa::dpp::row_shr + distance, true);
    fetch_from_other_row();
    for (unsigned half = 0; half < masks_.rc.dwords; ++half)
      builder_.emit(Op::s_bfm_b32, {physical(isa::exec + half)}, {constant(16), constant(16)});
    combine(other_);
    if (instruction_.wave_size == 32) return;
    read_lane(scalar_, 31);
    builder_.emit(Op::s_bfm_b64, {masks_.exec}, {constant(32), constant(32)});
    combine(scalar_);
  }

  void shift_up_one_lane() {
    fetch_within_row(isa::dpp::row_shr + 1, true);
    for (unsigned first_of_row = 16; first_of_row < instruction_.wave_size; first_of_row += 16) {
      read_lane(scalar_, first_of_row - 1);
      for (unsigned i = 0; i < dwords_; ++i)
        builder_.emit(Op::v_writelane_b32, {physical(other_ + i)},
                      {physical(scalar_ + i), constant(first_of_row), physical(other_ + i)});
    }
    std::swap(total_, other_);
  }

  void read_lane(Reg to, unsigned lane) {
    for (unsigned i = 0; i < dwords_; ++i)
      builder_.emit(Op::v_readlane_b32, {physical(to + i)}, {physical(total_ + i), constant(lane)});
  }

  // Each lane gets the last lane of the row that pairs with its own.
  void fetch_from_other_row() {
    const Operand last_lane = constant(UINT32_MAX);
    for (unsigned i = 0; i < dwords_; ++i)
      builder_.emit(Op::v_permlanex16_b32, {physical(other_ + i)},
                    {physical(total_ + i), last_lane, last_lane, physical(other_ + i)});
  }

  void use_dpp(uint32_t control) {
    builder_.last().encoding = isa::Encoding::Dpp;
    builder_.last().mods.dpp_control = control;
  }

  // `has_gaps`: some lanes have nothing to read, and so do not write.
  void fetch_within_row(uint32_t control, bool has_gaps) {
    for (unsigned i = 0; i < dwords_; ++i) {
      if (has_gaps) builder_.emit(Op::v_mov_b32, {physical(other_ + i)}, {identity(i)});
      builder_.emit(Op::v_mov_b32, {physical(other_ + i)}, {physical(total_ + i)});
      use_dpp(control);
    }
  }

  void combine_within_row(uint32_t control, bool has_gaps) {
    if (dwords_ == 1 && isa::info(combiner_.op).has(isa::flag::dpp)) {
      combine(total_);
      use_dpp(control);
    } else {
      fetch_within_row(control, has_gaps);
      combine(other_);
    }
  }

  // total = value OP total
  void combine(Reg value) {
    const Op op = combiner_.op;
    const Operand low = physical(total_), high = physical(total_ + 1), mask = physical(scalar_ + 2, masks_.rc.dwords);
    const Operand value_low = physical(value), value_high = physical(value + 1);
    if (isa::dwords(isa::info(op).result) == dwords_ && !isa::info(op).has(isa::flag::scalar_result)) {
      builder_.emit(op, {physical(total_, dwords_)}, {physical(value, dwords_), physical(total_, dwords_)});
    } else if (op == Op::v_add_co_u32) {
      builder_.emit(op, {low, mask}, {value_low, low});
      builder_.emit(Op::v_add_co_ci_u32, {high, mask}, {value_high, high, mask});
    } else if (op == Op::v_mul_lo_u32) {
      const Operand term = physical(other_ + 1);
      builder_.emit(op, {high}, {value_low, high});
      for (const auto& [multiply, factor] : {std::pair(op, value_high), std::pair(Op::v_mul_hi_u32, value_low)}) {
        builder_.emit(multiply, {term}, {factor, low});
        builder_.emit(Op::v_add_nc_u32, {high}, {term, high});
      }
      builder_.emit(op, {low}, {value_low, low});
    } else if (isa::info(op).format == Format::Vopc) {
      builder_.emit(op, {mask}, {physical(value, 2), physical(total_, 2)});
      builder_.emit(Op::v_cndmask_b32, {low}, {low, value_low, mask});
      builder_.emit(Op::v_cndmask_b32, {high}, {high, value_high, mask});
    } else {
      builder_.emit(op, {low}, {value_low, low});
      builder_.emit(op, {high}, {value_high, high});
    }
  }

  Builder& builder_;
  const mir::LaneMasks& masks_;
  const Instruction& instruction_;
  const Combiner combiner_;
  const unsigned dwords_;
  Reg total_, other_;
  const Reg scalar_;  // two SGPRs for a value, then two for a mask
};

}  // namespace

void lower_reduction(Builder& builder, const Instruction& reduction, Reg workspace) {
  WaveReducer(builder, reduction, workspace).run();
}

}  // namespace fossilstat::builtin::backend
