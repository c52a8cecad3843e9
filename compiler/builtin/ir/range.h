#pragma once

#include "compiler/builtin/ir/ir.h"

// What is known of a value as an unsigned integer. The Builder works it out from the operands as it appends each one.
namespace fossilstat::builtin::ir {

Range find_range(const Shader& shader, Value value);

// The bits that may be set in `value`.
uint64_t possible_bits(const Shader& shader, Value value);
uint64_t largest_value(const Shader& shader, Value value);

}  // namespace fossilstat::builtin::ir
