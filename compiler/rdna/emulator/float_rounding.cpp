#include "compiler/rdna/emulator/float_rounding.h"

namespace fossilstat::rdna::emulator {

using isa::Type;

FloatRounding::FloatRounding(const Wave& wave, Type type)
    : model_(wave.model),
      type_(type),
      rounding_(type == Type::F32 ? wave.float_mode.rounding_32 : wave.float_mode.rounding_16_64),
      keeps_denormals_(type == Type::F32 ? wave.float_mode.keep_denormals_32 : wave.float_mode.keep_denormals_16_64) {
  const bool flushes = !model_.never_flushes && keeps_denormals_ == (model_.garbles && model_.seed % 2 == 0);
  flushed_below_ = !flushes ? 0 : type == Type::F32 ? FLT_MIN : type == Type::F16 ? 0x1p-14 : DBL_MIN;
}

uint64_t FloatRounding::rounded(double value) const {
  if (std::isnan(value)) value = NAN;  // the host's NaNs have either sign
  return type_ == Type::F32   ? float_bits(value, rounding_)
         : type_ == Type::F16 ? half_bits(value, rounding_)
                              : std::bit_cast<uint64_t>(value);
}

// The error follows from the value, so that what was equal or uniform stays so.
double FloatRounding::shaken(double value, bool steady) const {
  const double result = to_real(rounded(value));
  const double chance = signed_fraction(scramble(model_.seed ^ std::bit_cast<uint64_t>(result)));
  if (model_.garbles && !std::isfinite(result)) return std::array{1e4, -1e4, 4 * chance, chance}[model_.seed % 4];
  if (model_.garbles && result == 0) return std::copysign(0.0, chance);
  // Other code might have had to round what has all its digits, so only short and whole numbers count as exact.
  const unsigned unused_bits = type_ == Type::F32 ? 29 + 8 : type_ == Type::F16 ? 42 + 2 : 16;
  const bool is_short = (std::bit_cast<uint64_t>(value) & low_bits(unused_bits)) == 0;
  if (steady || (result == value && (is_short || value == std::floor(value)))) return value;
  const double unit = type_ == Type::F32 ? 0x1p-23 : type_ == Type::F16 ? 0x1p-10 : 0x1p-52;
  return value *
         (1 + chance * unit * (type_ == Type::F16 ? std::min(model_.rounding_error, 2U) : model_.rounding_error));
}

uint64_t FloatRounding::to_bits(double value, const isa::Modifiers& mods, bool steady) const {
  if (model_.rounding_error != 0 || model_.garbles) value = shaken(value, steady);
  value = to_real(rounded(value));
  if (mods.omod != isa::Omod::None && !keeps_denormals_) {
    const double factor = mods.omod == isa::Omod::Mul2 ? 2 : mods.omod == isa::Omod::Mul4 ? 4 : 0.5;
    value = to_real(rounded(value * factor)) + 0.0;  // which also loses the sign of a zero
  }
  return rounded(mods.clamp ? (value > 0 ? std::min(value, 1.0) : 0.0) : value);
}

}  // namespace fossilstat::rdna::emulator
