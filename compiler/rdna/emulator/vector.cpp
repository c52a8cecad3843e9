#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>

#include "compiler/rdna/emulator/numbers.h"
#include "compiler/rdna/emulator/units.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Encoding;
using isa::Op;
using isa::Type;

unsigned width_of(Type type) { return 8 * isa::bytes(type); }
bool lane_of(uint64_t lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }

Value field_of(Value value, unsigned at, unsigned width, bool extends) {
  const auto cut = [&](uint64_t bits) -> uint64_t {
    return extends ? sign_extend(bits >> at, width) : bits >> at & low_bits(width);
  };
  return {cut(value.bits), cut(value.undefined)};
}

Value with_field(Value old, Value field, unsigned at, unsigned width) {
  const uint64_t mask = low_bits(width) << at;
  return {(old.bits & ~mask) | (field.bits << at & mask), (old.undefined & ~mask) | (field.undefined << at & mask)};
}

struct Place {
  unsigned at, width;
};
Place place_of(isa::Select select) {
  const auto index = static_cast<unsigned>(select);
  return select == isa::Select::Dword ? Place{0, 32} : index < 4 ? Place{8 * index, 8} : Place{16 * (index - 4), 16};
}

// The lane that DPP reads, unless that is beyond the row.
std::optional<unsigned> dpp_source(const isa::Instruction& in, unsigned lane) {
  const unsigned control = in.mods.dpp_control, row = lane & ~15U, column = lane & 15, amount = control & 15;
  if (in.encoding == Encoding::Dpp8) return (lane & ~7U) | (control >> 3 * (lane & 7) & 7);
  if (control < isa::dpp::row_shl) return (lane & ~3U) | (control >> 2 * (lane & 3) & 3);
  switch (control & ~15U) {
    case isa::dpp::row_shl: return column + amount < 16 ? std::optional(lane + amount) : std::nullopt;
    case isa::dpp::row_shr: return column >= amount ? std::optional(lane - amount) : std::nullopt;
    case isa::dpp::row_ror: return row | ((column - amount) & 15);
    case isa::dpp::row_share: return row | amount;
    case isa::dpp::row_xmask: return lane ^ amount;
    default: break;
  }
  if (control != isa::dpp::row_mirror && control != isa::dpp::row_half_mirror)
    throw Fault("gfx10 has no such DPP control");
  return lane ^ (control == isa::dpp::row_mirror ? 15 : 7);
}

// The bit of v_cmp_class's mask that a float falls under.
unsigned class_of(uint64_t bits, unsigned width) {
  const unsigned mantissa_width = width == 16 ? 10 : width == 32 ? 23 : 52;
  const uint64_t mantissa = bits & low_bits(mantissa_width), exponent = (bits & low_bits(width - 1)) >> mantissa_width;
  const bool largest = exponent == low_bits(width - 1 - mantissa_width);
  if (largest && mantissa != 0) return mantissa >> (mantissa_width - 1);
  const unsigned rank = largest ? 3 : exponent != 0 ? 2 : mantissa != 0;
  return lane_of(bits, width - 1) ? 5 - rank : 6 + rank;
}

// Sources whose bits an operation only moves, as a mask. The others steer it.
unsigned moved_sources(Op op) {
  using enum Op;
  switch (op) {
    case v_mov_b32:
    case v_bfe_u32:
    case v_bfe_i32:
    case v_bfrev_b32: return 0b001;
    case v_lshlrev_b32:
    case v_lshrrev_b32:
    case v_ashrrev_i32:
    case v_lshlrev_b16:
    case v_lshrrev_b16: return 0b010;
    case v_xor_b32:
    case v_or_b32:
    case v_pack_b32_f16:
    case v_alignbit_b32:
    case v_alignbyte_b32: return 0b011;
    case v_lshl_or_b32: return 0b101;
    case v_bfi_b32: return 0b110;
    default: return 0;
  }
}

uint64_t undefined_result(Op op, Operands operands, const std::array<Value, 3>& in) {
  using enum Op;
  const auto [a, b, c] = in;
  const uint64_t any = a.undefined | b.undefined | c.undefined;
  if (any == 0) return 0;
  switch (op) {
    case v_not_b32: return any;
    case v_and_b32:
    case v_and_or_b32:
      return ((a.undefined | b.undefined) & (a.bits | a.undefined) & (b.bits | b.undefined)) | c.undefined;
    case v_add_nc_u32:
    case v_sub_nc_u32:
    case v_subrev_nc_u32:
    case v_add3_u32:
    case v_mul_lo_u32:
    case v_mul_u32_u24:
    case v_mad_u32_u24: return any | -any;
    case v_cvt_f32_ubyte0:
    case v_cvt_f32_ubyte1:
    case v_cvt_f32_ubyte2:
    case v_cvt_f32_ubyte3:
      return (any >> 8 * (isa::info(op).code - isa::info(v_cvt_f32_ubyte0).code) & 255) != 0 ? all_lanes : 0;
    case v_cvt_pkrtz_f16_f32:
    case v_cvt_pknorm_i16_f32:
    case v_cvt_pknorm_u16_f32:
    case v_cvt_pk_i16_i32:
    case v_cvt_pk_u16_u32: return (a.undefined != 0 ? 0xffff : 0) | (b.undefined != 0 ? 0xffff0000 : 0);
    case v_perm_b32: {
      const auto permuted = [&](int64_t x, int64_t y) {
        return integer_result(op, {.integer = {x, y, int64_t(c.bits)}});
      };
      return c.undefined != 0 ? all_lanes : permuted(a.undefined, b.undefined) & ~permuted(0, 0);
    }
    default: break;
  }
  for (unsigned i = 0; i < 3; ++i) {
    if (lane_of(moved_sources(op), i))
      operands.integer[i] = in[i].undefined;
    else if (in[i].undefined != 0)
      return all_lanes;
  }
  return integer_result(op, operands);
}

class VectorUnit {
 public:
  VectorUnit(Wave& wave, const isa::Instruction& in, const FloatMode& mode)
      : wave_(wave), in_(in), mods_(in.mods), op_(isa::info(in.op)), mode_(mode), lanes_(wave.exec()) {}

  void run() {
    switch (in_.op) {
      case Op::v_nop: return;
      case Op::v_readfirstlane_b32: return read_lane({lanes_ == 0 ? 0U : std::countr_zero(lanes_)});
      case Op::v_readlane_b32: return read_lane(wave_.read_source(in_, 1));
      case Op::v_writelane_b32: return write_lane();
      case Op::v_swap_b32: return exchange();
      case Op::v_permlane16_b32:
      case Op::v_permlanex16_b32: return permute_rows();
      default: break;
    }
    fetch_sources();
    if (op_.format == isa::Format::Vopc) return compare();
    Lanes results;
    for_lanes(lanes_, [&](unsigned lane) { results[lane] = is_packed_ ? packed_result(lane) : result(lane, 0); });
    store(results);
  }

 private:
  void read_lane(Value select) {
    const unsigned lane = select.bits & 63;
    const Value value = wave_.read_vector(in_.src[0], uint64_t{1} << lane)[lane];
    wave_.write(in_.dst, (select.undefined & 63) != 0 ? undefined_dword : value);
  }

  void write_lane() {
    const unsigned lane = wave_.read_source(in_, 1).defined("the lane") & 63;
    wave_.write_vector(in_.dst, uint64_t{1} << lane)[lane] = wave_.read_source(in_, 0);
  }

  void exchange() {
    Lanes &first = wave_.write_vector(in_.dst, lanes_), &second = wave_.write_vector(in_.src[0], lanes_);
    for_lanes(lanes_, [&](unsigned lane) { std::swap(first[lane], second[lane]); });
  }

  void permute_rows() {
    const uint64_t selectors = wave_.read_source(in_, 1).joined(wave_.read_source(in_, 2)).defined("the lane selector");
    const Lanes source = wave_.read_vector(in_.src[0], lanes_);
    Lanes& result = wave_.write_vector(in_.dst, lanes_);
    for_lanes(lanes_, [&](unsigned lane) {
      const unsigned from =
          ((lane & ~15U) ^ (in_.op == Op::v_permlanex16_b32 ? 16 : 0)) | (selectors >> 4 * (lane & 15) & 15);
      if (lane_of(lanes_, from) || (mods_.op_sel & 1) != 0)
        result[lane] = source[from];
      else if ((mods_.op_sel & 2) != 0)
        result[lane] = {};
    });
  }

  void fetch(unsigned i, isa::Reg reg) {
    Lanes& lanes = sources_[i];
    if (reg.is_vgpr()) {
      lanes = wave_.read_vector(reg, lanes_);
      if (isa::dwords(types_[i]) == 1) return;
      const Lanes& high = wave_.read_vector(reg + 1, lanes_);
      for_lanes(lanes_, [&](unsigned lane) { lanes[lane] = lanes[lane].joined(high[lane]); });
    } else if (types_[i] == Type::Mask) {
      const Value mask = wave_.read_source(in_, i);
      for_lanes(lanes_, [&](unsigned lane) { lanes[lane] = field_of(mask, lane, 1, false); });
    } else {
      lanes.fill(is_mixed_ && reg.is_inline() ? Value{isa::inline_value(reg, types_[i])} : wave_.read_source(in_, i));
    }
  }

  void fetch_sources() {
    is_mixed_ = op_.name.starts_with("v_fma_mix");
    is_packed_ = op_.name.starts_with("v_pk_");
    const Type half = op_.result == Type::PackedF16 ? Type::F16 : op_.name.ends_with("i16") ? Type::I16 : Type::B16;
    result_type_ = is_packed_ ? half : op_.result;
    for (count_ = 0; count_ < op_.source_count; ++count_) {
      types_[count_] = is_packed_                                      ? half
                       : is_mixed_ && lane_of(mods_.op_sel_hi, count_) ? Type::F16
                                                                       : op_.sources[count_];
      fetch(count_, in_.src[count_]);
    }
    if (op_.has(isa::flag::tied)) {
      types_[count_] = op_.result;
      fetch(count_++, in_.dst);
    }
    if (in_.encoding >= Encoding::Dpp) cross_lanes();
  }

  // Lanes that DPP masks, or that have nothing to read, drop out of the instruction.
  void cross_lanes() {
    const Lanes original = sources_[0];
    const uint64_t active = lanes_;
    for_lanes(active, [&](unsigned lane) {
      const std::optional<unsigned> from = dpp_source(in_, lane);
      const bool readable = from && (lane_of(active, *from) || mods_.fetch_inactive);
      sources_[0][lane] = readable ? original[*from] : Value{};
      const bool masked = !lane_of(mods_.row_mask, lane / 16) || !lane_of(mods_.bank_mask, lane / 4 % 4);
      if (in_.encoding == Encoding::Dpp && (masked || !(readable || mods_.bound_control)))
        lanes_ &= ~(uint64_t{1} << lane);
    });
  }

  // A source after its selects and modifiers. `half` is the half of a packed result that it is for.
  Value source(unsigned i, unsigned lane, unsigned half) const {
    Value value = sources_[i][lane];
    const unsigned width = width_of(types_[i]);
    if (in_.encoding == Encoding::Sdwa && i < 2) {
      const Place place = place_of(mods_.select[i]);
      value = field_of(value, place.at, place.width, lane_of(mods_.sign_extend, i));
    }
    const bool high = width == 16 && lane_of(half == 0 ? mods_.op_sel : mods_.op_sel_hi, i);
    value = field_of(value, high ? 16 : 0, width, isa::is_signed(types_[i]));
    const uint64_t sign = uint64_t{1} << (width - 1);
    if (!is_packed_ && lane_of(mods_.abs, i)) value.bits &= ~sign;
    if (lane_of(half == 0 ? mods_.neg : mods_.abs, i)) value.bits ^= sign;
    return value;
  }

  bool keeps_denormals(Type type) const {
    return type == Type::F32 ? mode_.keep_denormals_32 : mode_.keep_denormals_16_64;
  }

  double to_real(uint64_t bits, Type type) const {
    const double value = type == Type::F32   ? as_float(bits)
                         : type == Type::F16 ? half_value(bits)
                                             : std::bit_cast<double>(bits);
    const double smallest = type == Type::F32 ? FLT_MIN : type == Type::F16 ? 0x1p-14 : DBL_MIN;
    return std::abs(value) < smallest && !keeps_denormals(type) ? std::copysign(0.0, value) : value;
  }

  uint64_t rounded(double value) const {
    const auto bits = [&](double v) {
      return result_type_ == Type::F32   ? float_bits(v)
             : result_type_ == Type::F16 ? half_bits(v)
                                         : std::bit_cast<uint64_t>(v);
    };
    value = to_real(bits(value), result_type_);
    if (mods_.omod != isa::Omod::None && !keeps_denormals(result_type_)) {
      const double factor = mods_.omod == isa::Omod::Mul2 ? 2 : mods_.omod == isa::Omod::Mul4 ? 4 : 0.5;
      value = to_real(bits(value * factor), result_type_) + 0.0;  // which also loses the sign of a zero
    }
    return bits(mods_.clamp ? (value > 0 ? std::min(value, 1.0) : 0.0) : value);
  }

  Operands operands_of(unsigned lane, unsigned half, std::array<Value, 3>& values) const {
    Operands operands{.lane = lane};
    for (unsigned i = 0; i < count_; ++i) {
      values[i] = source(i, lane, half);
      operands.integer[i] = static_cast<int64_t>(values[i].bits);
      if (isa::is_float(types_[i])) operands.real[i] = to_real(values[i].bits, types_[i]);
    }
    return operands;
  }

  Value result(unsigned lane, unsigned half) {
    std::array<Value, 3> values;
    const Operands operands = operands_of(lane, half, values);
    if (in_.op == Op::v_cndmask_b32) return values[2].undefined != 0 ? undefined_dword : values[values[2].bits];
    const uint64_t undefined = undefined_result(in_.op, operands, values);
    if (isa::is_float(result_type_) && result_type_ != Type::PackedF16)
      return {rounded(float_result(in_.op, operands)), undefined};

    int64_t number = integer_result(in_.op, operands);
    const unsigned width = width_of(result_type_);
    if (op_.has(isa::flag::carry_out)) {
      const bool carried = width == 32 ? number >> 32 != 0 : static_cast<uint64_t>(number) < values[2].bits;
      mask_result_ = with_field(mask_result_, {carried, undefined != 0}, lane, 1);
    }
    if (mods_.clamp) {
      const bool is_signed = isa::is_signed(result_type_);
      const auto largest = static_cast<int64_t>(low_bits(width - is_signed));
      number = std::clamp<int64_t>(number, is_signed ? -largest - 1 : 0, largest);
    }
    return {static_cast<uint64_t>(number), undefined};
  }

  Value packed_result(unsigned lane) { return with_field(result(lane, 0), result(lane, 1), 16, 16); }

  void compare() {
    for_lanes(lanes_, [&](unsigned lane) {
      std::array<Value, 3> values;
      const Operands operands = operands_of(lane, 0, values);
      const bool truth = op_.condition == 0 ? lane_of(values[1].bits, class_of(values[0].bits, width_of(types_[0])))
                         : isa::is_float(types_[0])  ? holds(op_.condition, operands.real[0], operands.real[1])
                         : isa::is_signed(types_[0]) ? holds(op_.condition, operands.integer[0], operands.integer[1])
                                                     : holds(op_.condition, values[0].bits, values[1].bits);
      mask_result_ = with_field(mask_result_, {truth, (values[0].undefined | values[1].undefined) != 0}, lane, 1);
    });
    wave_.write(op_.has(isa::flag::writes_exec) ? isa::exec : in_.dst, mask_result_, 2);
  }

  // A 16-bit result leaves the other half of its register alone.
  Value merged(Value old, Value result) const {
    const bool narrow = isa::bytes(op_.result) == 2;
    if (in_.encoding != Encoding::Sdwa) {
      const bool high = lane_of(mods_.op_sel, 3) || in_.op == Op::v_fma_mixhi_f16;
      return narrow ? with_field(old, result, high ? 16 : 0, 16) : result.dword(0);
    }
    const Place place = place_of(mods_.dst_select);
    if (narrow) result = field_of(result, 0, 16, false);
    if (mods_.dst_unused == isa::Unused::Preserve) return with_field(old, result, place.at, place.width);
    const Value field = field_of(result, 0, place.width, mods_.dst_unused == isa::Unused::SignExtend);
    return with_field({}, field, place.at, 32 - place.at);
  }

  void store(const Lanes& results) {
    for (unsigned i = 0; i < isa::dwords(op_.result); ++i) {
      Lanes& target = wave_.write_vector(in_.dst + i, lanes_);
      for_lanes(lanes_, [&](unsigned lane) { target[lane] = merged(target[lane], results[lane].dword(i)); });
    }
    if (op_.has(isa::flag::carry_out)) wave_.write(in_.carry, mask_result_, 2);
  }

  Wave& wave_;
  const isa::Instruction& in_;
  const isa::Modifiers& mods_;
  const isa::OpInfo& op_;
  const FloatMode& mode_;
  uint64_t lanes_;
  bool is_packed_ = false, is_mixed_ = false;
  unsigned count_ = 0;
  std::array<Type, 3> types_{};
  Type result_type_ = Type::None;
  std::array<Lanes, 3> sources_;
  Value mask_result_;
};

}  // namespace

void run_vector(Wave& wave, const isa::Instruction& instruction, const FloatMode& mode) {
  VectorUnit(wave, instruction, mode).run();
}

}  // namespace fossilstat::rdna::emulator
