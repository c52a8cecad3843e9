#pragma once

#include <optional>

#include "compiler/builtin/combine/dataflow.h"

// The instructions that a modifier of another could stand for. Instruction selection writes them as ordinary
// arithmetic, which is what they stay if none does.
namespace fossilstat::builtin::combine {

inline bool is_float_product(Op op) { return op == Op::v_mul_f32 || op == Op::v_mul_f16 || op == Op::v_mul_f64; }
inline bool is_float_sum(Op op) { return op == Op::v_add_f32 || op == Op::v_add_f16 || op == Op::v_add_f64; }
inline bool is_fma(Op op) { return op == Op::v_fma_f32 || op == Op::v_fma_f16 || op == Op::v_fma_f64; }

// A multiplication by 1, 2, 4 or 0.5 of either sign, which is counted as the source's.
struct Scaling {
  Source source;
  isa::Omod omod;
};
std::optional<Scaling> as_scaling(const Instruction& instruction);

// A byte or a word of `whole`: moved to the bottom by an extract, or made of its bottom by an insert.
struct Field {
  Operand whole;
  isa::Select select;
  bool sign_extends = false;
};
std::optional<Field> as_extract(const Instruction& instruction);
std::optional<Field> as_insert(const Instruction& instruction);

// Whether it scales, clamps, converts to f16 or inserts.
bool is_output_modifier(const Instruction& instruction);

}  // namespace fossilstat::builtin::combine
