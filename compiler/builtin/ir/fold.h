#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "compiler/builtin/ir/ir.h"

// What the arithmetic operations compute. Values are bit patterns, zero-extended.
namespace fossilstat::builtin::ir {

constexpr uint64_t width_mask(unsigned bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }
constexpr int64_t sign_extend(uint64_t value, unsigned bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

double decode_float(uint64_t pattern, unsigned bits);
uint64_t encode_float(double number, unsigned bits);  // Rounds to nearest even.

// `operand_bits` is the width of the first operand. Gives nothing for what only the hardware can say.
std::optional<uint64_t> fold(Op op, unsigned result_bits, unsigned operand_bits, std::span<const uint64_t> operands,
                             bool keep_denormals_32);
// Likewise, and nothing where the mode would round or flush otherwise than that does.
std::optional<uint64_t> fold(Op op, unsigned result_bits, unsigned operand_bits, std::span<const uint64_t> operands,
                             const FloatMode& mode);

}  // namespace fossilstat::builtin::ir
