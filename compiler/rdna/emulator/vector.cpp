// The vector ALU. An instruction goes through three loops over its lanes: read each source, compute, and write.

#include <algorithm>

#include "compiler/rdna/emulator/arithmetic.h"
#include "compiler/rdna/emulator/cross_lane.h"
#include "compiler/rdna/emulator/float_rounding.h"
#include "compiler/rdna/emulator/units.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Encoding;
using isa::Op;
using isa::Type;

unsigned width_of(Type type) { return 8 * isa::bytes(type); }

struct Place {
  unsigned at = 0, width = 64;
  bool extends = false;

  uint64_t of(uint64_t bits) const { return extends ? sign_extend(bits >> at, width) : bits >> at & low_bits(width); }
};
Place place_of(isa::Select select, bool extends) {
  const auto index = static_cast<unsigned>(select);
  return select == isa::Select::Dword ? Place{0, 32, extends}
         : index < 4                  ? Place{8 * index, 8, extends}
                                      : Place{16 * (index - 4), 16, extends};
}

// A source after its selects and modifiers.
struct Source {
  Integers bits;
  Reals real;
  std::array<uint64_t, max_lanes> undefined;  // only where `undefined_lanes` says so
  uint64_t undefined_lanes = 0;

  Value at(unsigned lane) const {
    return {static_cast<uint64_t>(bits[lane]), lane_of(undefined_lanes, lane) ? undefined[lane] : 0};
  }
};

// Integer division multiplies a reciprocal by this, and counts on the error that the hardware makes.
constexpr int64_t division_scale = 0x4f7ffffe;

class VectorUnit {
 public:
  VectorUnit(Wave& wave, const isa::Instruction& in)
      : wave_(wave),
        in_(in),
        mods_(in.mods),
        op_(isa::info(in.op)),
        lanes_(wave.exec()),
        count_(op_.source_count + op_.has(isa::flag::tied)) {
    is_mixed_ = op_.format == isa::Format::Vop3p && op_.name.starts_with("v_fma_mix");
    is_packed_ = op_.name.starts_with("v_pk_");
    const Type half = op_.result == Type::PackedF16 ? Type::F16 : op_.name.ends_with("i16") ? Type::I16 : Type::B16;
    result_type_ = is_packed_ ? half : op_.result;
    for (unsigned i = 0; i < count_; ++i) {
      types_[i] = is_packed_                                 ? half
                  : is_mixed_ && lane_of(mods_.op_sel_hi, i) ? Type::F16
                  : i < op_.source_count                     ? op_.sources[i]
                                                             : op_.result;
    }
    operands_.first = std::countr_zero(lanes_);
    operands_.end = std::bit_width(lanes_);
  }

  void run() {
    read_sources(0);
    if (op_.format == isa::Format::Vopc) return compare();
    compute();
    if (is_packed_) {
      const Source low = result_;
      read_sources(1);
      compute();
      for_lanes(lanes_, [&](unsigned lane) {
        const Value both = low.at(lane).with_field(result_.at(lane), 16, 16);
        result_.bits[lane] = both.bits;
        result_.undefined[lane] = both.undefined;
      });
      result_.undefined_lanes |= low.undefined_lanes;
    }
    write_result();
  }

 private:
  void each(const auto& action) const {
    for (unsigned lane = operands_.first, end = operands_.end; lane < end; ++lane) action(lane);
  }

  // `half` is the half of a packed result that they are for.
  void read_sources(unsigned half) {
    const uint64_t active = lanes_;
    for (unsigned i = 0; i < count_; ++i) {
      const isa::Reg reg = i < op_.source_count ? in_.src[i] : in_.dst;
      if (i == 0 && in_.encoding >= Encoding::Dpp) {
        const Lanes crossed = read_across(wave_, in_, lanes_);
        read(i, half, [&](unsigned lane) { return crossed[lane]; });
      } else if (reg.is_vgpr()) {
        const Lanes& low = wave_.read_vector(reg, active);
        const Lanes& high = isa::dwords(types_[i]) == 2 ? wave_.read_vector(reg + 1, active) : low;
        if (&high == &low)
          read(i, half, [&](unsigned lane) { return low[lane]; });
        else
          read(i, half, [&](unsigned lane) { return low[lane].joined(high[lane]); });
      } else {
        const Value value =
            is_mixed_ && reg.is_inline() ? Value{isa::inline_value(reg, types_[i])} : wave_.read_source(in_, i);
        if (types_[i] == Type::Mask)
          read(i, half, [&](unsigned lane) { return value.field(lane, 1); });
        else
          read(i, half, [=](unsigned) { return value; });
      }
    }
  }

  void read(unsigned i, unsigned half, const auto& raw) {
    Source& source = sources_[i];
    const unsigned width = width_of(types_[i]);
    const bool is_selected = in_.encoding == Encoding::Sdwa && i < 2;
    const Place selected = is_selected ? place_of(mods_.select[i], lane_of(mods_.sign_extend, i)) : Place{};
    const bool high =
        half == 0 ? lane_of(mods_.op_sel, i) : op_.format != isa::Format::Vop3p || lane_of(mods_.op_sel_hi, i);
    const Place part{width == 16 && high ? 16U : 0, width, isa::is_signed(types_[i])};
    const uint64_t sign = uint64_t{1} << (width - 1);
    const uint64_t kept = !is_packed_ && lane_of(mods_.abs, i) ? ~sign : all_lanes;
    const uint64_t flipped = lane_of(half == 0 ? mods_.neg : mods_.abs, i) ? sign : 0;

    uint64_t undefined = 0;
    const auto take = [&](const auto& cut) {
      each([&](unsigned lane) {
        const Value value = raw(lane);
        source.bits[lane] = (cut(value.bits) & kept) ^ flipped;
        undefined |= value.undefined;
      });
    };
    const bool is_real = isa::is_float(types_[i]) && types_[i] != Type::PackedF16 && in_.op != Op::v_cndmask_b32;
    const bool is_plain = is_real && has_plain_singles_ && width == 32 && !is_selected;
    if (is_plain) {
      each([&, kept, flipped](unsigned lane) {
        const Value value = raw(lane);
        const uint32_t bits = (value.bits & kept) ^ flipped;
        source.real[lane] = as_float((bits & 0x7f800000) != 0 ? bits : bits & 0x80000000);
        source.bits[lane] = bits;
        undefined |= value.undefined;
      });
    } else if (width == 32 && !is_selected && !part.extends) {
      take([](uint32_t bits) -> uint64_t { return bits; });
    } else {
      take([=](uint64_t bits) { return part.of(selected.of(bits)); });
    }
    source.undefined_lanes = 0;
    for_lanes(undefined != 0 ? lanes_ : 0, [&](unsigned lane) {
      source.undefined[lane] = part.of(selected.of(raw(lane).undefined));
      source.undefined_lanes |= uint64_t{source.undefined[lane] != 0} << lane;
    });
    operands_.integer[i] = source.bits.data();

    if (is_real) operands_.real[i] = source.real.data();
    if (!is_real || is_plain) return;
    const FloatRounding floats(wave_, types_[i]);
    each([&](unsigned lane) { source.real[lane] = floats.to_real(source.bits[lane]); });
  }

  uint64_t undefined_lanes() const {
    return (sources_[0].undefined_lanes | sources_[1].undefined_lanes | sources_[2].undefined_lanes) & lanes_;
  }

  void compute() {
    if (in_.op == Op::v_cndmask_b32)
      each([&](unsigned lane) { result_.bits[lane] = sources_[sources_[2].bits[lane]].bits[lane]; });
    else if (isa::is_float(result_type_) && result_type_ != Type::PackedF16)
      compute_floats();
    else
      compute_integers();

    result_.undefined_lanes = undefined_lanes();
    for_lanes(result_.undefined_lanes, [&](unsigned lane) {
      std::array<Value, 3> values;
      for (unsigned i = 0; i < count_; ++i) values[i] = sources_[i].at(lane);
      result_.undefined[lane] = in_.op != Op::v_cndmask_b32 ? undefined_result(in_.op, values)
                                : values[2].undefined != 0  ? all_lanes
                                                            : values[values[2].bits].undefined;
    });
  }

  void compute_floats() {
    const bool is_nearest = wave_.float_mode.rounding_32 == Rounding::Nearest && wave_.model.rounding_error == 0;
    operands_.fusion = wave_.model.splits_fma ? Fusion::Split : is_nearest ? Fusion::Rounded : Fusion::Unrounded;
    float_results(in_.op, operands_, result_.real.data());
    if (has_plain_singles_ && result_type_ == Type::F32 && mods_.omod == isa::Omod::None && !mods_.clamp)
      return each([&](unsigned lane) { result_.bits[lane] = FloatRounding::plain_single(result_.real[lane]); });
    const FloatRounding floats(wave_, result_type_);
    // The hardware rounds the result of v_fma_mixlo and mixhi twice.
    if (is_mixed_ && is_nearest)
      each([&](unsigned lane) { result_.real[lane] = static_cast<float>(result_.real[lane]); });
    for_lanes(lanes_, [&](unsigned lane) {
      const bool divides = in_.op == Op::v_rcp_iflag_f32 || operands_.integer[0][lane] == division_scale ||
                           operands_.integer[1][lane] == division_scale;
      result_.bits[lane] = floats.to_bits(result_.real[lane], mods_, divides);
    });
  }

  void compute_integers() {
    integer_results(in_.op, operands_, result_.bits.data());
    const unsigned width = width_of(result_type_);
    for_lanes(op_.has(isa::flag::carry_out) ? lanes_ : 0, [&](unsigned lane) {
      const int64_t number = result_.bits[lane];
      const bool carried = width == 32 ? number >> 32 != 0 : static_cast<uint64_t>(number) < sources_[2].at(lane).bits;
      carries_ |= uint64_t{carried} << lane;
    });
    if (!mods_.clamp || result_type_ == Type::PackedF16) return;
    const bool is_signed = isa::is_signed(result_type_);
    const auto largest = static_cast<int64_t>(low_bits(width - is_signed));
    each([&](unsigned lane) {
      result_.bits[lane] = std::clamp<int64_t>(result_.bits[lane], is_signed ? -largest - 1 : 0, largest);
    });
  }

  void compare() {
    uint64_t truths = 0;
    const auto test = [&](const auto& truth) { each([&](unsigned lane) { truths |= uint64_t{truth(lane)} << lane; }); };
    const Source &a = sources_[0], &b = sources_[1];
    const uint8_t condition = op_.condition;
    if (condition == 0)
      test([&](unsigned lane) { return lane_of(b.bits[lane], class_of(a.bits[lane], width_of(types_[0]))); });
    else if (isa::is_float(types_[0]))
      test([&](unsigned lane) { return holds(condition, a.real[lane], b.real[lane]); });
    else if (isa::is_signed(types_[0]))
      test([&](unsigned lane) { return holds(condition, a.bits[lane], b.bits[lane]); });
    else
      test([&](unsigned lane) { return holds<uint64_t>(condition, a.bits[lane], b.bits[lane]); });
    wave_.write(op_.has(isa::flag::writes_exec) ? isa::exec : in_.dst, {truths & lanes_, undefined_lanes()},
                wave_.mask_dwords());
  }

  // A 16-bit result leaves the other half of its register alone.
  Value merged(Value old, Value result) const {
    const bool narrow = isa::bytes(op_.result) == 2;
    if (in_.encoding != Encoding::Sdwa)
      return old.with_field(result, lane_of(mods_.op_sel, 3) || in_.op == Op::v_fma_mixhi_f16 ? 16 : 0, 16);
    const Place place = place_of(mods_.dst_select, mods_.dst_unused == isa::Unused::SignExtend);
    if (narrow) result = result.field(0, 16);
    if (mods_.dst_unused == isa::Unused::Preserve) return old.with_field(result, place.at, place.width);
    const Place field{0, place.width, place.extends};
    return Value{}.with_field({field.of(result.bits), field.of(result.undefined)}, place.at, 32 - place.at);
  }

  void write_result() {
    for (unsigned i = 0; i < isa::dwords(op_.result); ++i) {
      Lanes& target = wave_.write_vector(in_.dst + i, lanes_);
      if (isa::bytes(op_.result) == 2 || in_.encoding == Encoding::Sdwa)
        for_lanes(lanes_, [&](unsigned lane) { target[lane] = merged(target[lane], result_.at(lane)); });
      else if (result_.undefined_lanes != 0)
        for_lanes(lanes_, [&](unsigned lane) { target[lane] = result_.at(lane).dword(i); });
      else
        for_lanes(lanes_, [&](unsigned lane) { target[lane] = {static_cast<uint32_t>(result_.bits[lane] >> 32 * i)}; });
    }
    if (op_.has(isa::flag::carry_out)) wave_.write(in_.carry, {carries_, result_.undefined_lanes}, wave_.mask_dwords());
  }

  Wave& wave_;
  const isa::Instruction& in_;
  const isa::Modifiers& mods_;
  const isa::OpInfo& op_;
  uint64_t lanes_;
  unsigned count_;
  bool has_plain_singles_ = FloatRounding::has_plain_singles(wave_);
  bool is_packed_ = false, is_mixed_ = false;
  std::array<Type, 3> types_{};
  Type result_type_ = Type::None;
  Operands operands_;
  std::array<Source, 3> sources_;
  Source result_;
  uint64_t carries_ = 0;
};

}  // namespace

void run_vector(Wave& wave, const isa::Instruction& instruction) {
  if (instruction.op != Op::v_nop && !run_lane_instruction(wave, instruction)) VectorUnit(wave, instruction).run();
}

}  // namespace fossilstat::rdna::emulator
