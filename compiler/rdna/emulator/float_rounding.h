#pragma once

#include <cfloat>
#include <cmath>

#include "compiler/rdna/emulator/wave.h"

namespace fossilstat::rdna::emulator {

// Reads and writes floats of one type as a wave's mode and its model say.
class FloatRounding {
 public:
  FloatRounding(const Wave& wave, isa::Type type);

  double to_real(uint64_t bits) const {
    const double value = type_ == isa::Type::F32   ? as_float(bits)
                         : type_ == isa::Type::F16 ? half_value(bits)
                                                   : std::bit_cast<double>(bits);
    return std::abs(value) < flushed_below_ ? std::copysign(0.0, value) : value;
  }

  // After the output modifiers. `steady` keeps the model's rounding error away.
  uint64_t to_bits(double value, const isa::Modifiers& mods, bool steady = false) const;

  // Whether to_bits with no modifiers gives the same for a 32-bit float as plain_single, which is most of what runs.
  static bool has_plain_singles(const Wave& wave) {
    const Model& model = wave.model;
    return wave.float_mode.rounding_32 == Rounding::Nearest && !wave.float_mode.keep_denormals_32 &&
           !model.never_flushes && model.rounding_error == 0 && !model.garbles;
  }
  static uint32_t plain_single(double value) {
    const uint32_t bits = float_bits(value);
    return std::isnan(value) ? 0x7fc00000 : (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits;
  }

 private:
  uint64_t rounded(double value) const;
  double shaken(double value, bool steady) const;

  const Model& model_;
  isa::Type type_;
  Rounding rounding_;
  bool keeps_denormals_;
  double flushed_below_;
};

}  // namespace fossilstat::rdna::emulator
