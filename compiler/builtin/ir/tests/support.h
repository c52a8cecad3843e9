#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/builtin/ir/ir.h"

namespace fossilstat::builtin::ir {

// Runs one lane of a shader that has only arithmetic, control flow and dwords of shared memory. `load_input imm=N`
// reads inputs[N], and the result is what `store_output` was given, in order.
std::vector<uint64_t> evaluate(const Shader& shader, std::span<const uint64_t> inputs);

// Bits of that width, often those of an integer or a float at which an operation changes its ways.
uint64_t awkward_bits(std::mt19937_64& random, unsigned width);

// Without indentation and empty lines.
std::string trimmed_lines(std::string_view text);

// The text of a shader after a pass, without its first line. The shader must be valid before and after.
std::string after_pass(void (*pass)(Shader&), std::string_view text);

#define EXPECT_IR(pass, before, after) \
  EXPECT_EQ(::fossilstat::builtin::ir::after_pass(pass, before), ::fossilstat::builtin::ir::trimmed_lines(after))
#define EXPECT_IR_UNCHANGED(pass, text) \
  EXPECT_EQ(::fossilstat::builtin::ir::after_pass(pass, text), ::fossilstat::builtin::ir::after_pass(nullptr, text))

}  // namespace fossilstat::builtin::ir
