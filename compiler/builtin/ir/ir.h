#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/builtin/abi/abi.h"
#include "compiler/builtin/ir/ops.h"

// The compiler's first form: scalar SSA with structured control flow, in one flat array.
//
// A shader is its tree of ifs and loops written out in order, with markers (If, Else, EndIf, Loop, EndLoop) as the
// brackets. A value is the index of the instruction that makes it. Three rules keep passes short:
//
// - A value is visible from its definition to the end of the arm or loop body that holds it. It leaves only through
//   a phi, so what is uniform inside a loop and what is seen after a divergent exit are different values.
// - Break and Continue end an arm or a loop body, and a loop body always ends in a jump or in an if whose arms do.
// - No pass edits in place. It reads one shader and builds the next through a Rewriter, which simplifies as it goes.
namespace fossilstat::builtin::ir {

using Value = uint32_t;
using Values = std::span<const Value>;
constexpr Value no_value = UINT32_MAX;

// A scalar of 1, 8, 16, 32 or 64 bits, or a tuple of dwords, which only Vec, Extract and memory operations handle.
struct Type {
  uint8_t bits = 0;
  uint8_t count = 1;

  constexpr bool operator==(const Type&) const = default;
  constexpr bool is_tuple() const { return count > 1; }
  constexpr unsigned bytes() const { return bits / 8 * count; }
};

constexpr Type no_type{0}, b1{1}, b8{8}, b16{16}, b32{32}, b64{64};
constexpr Type scalar(unsigned bits) { return {static_cast<uint8_t>(bits), 1}; }
constexpr Type dwords(unsigned count) { return {32, static_cast<uint8_t>(count)}; }

// What an instruction holds besides operands. ops.inc says what each operation makes of them.
struct Attributes {
  uint32_t imm = 0;
  uint32_t aux = 0;
  uint8_t flags = 0;

  bool operator==(const Attributes&) const = default;
};

// See range.h. Only for values of up to 32 bits.
struct Range {
  uint32_t largest = UINT32_MAX;
  uint32_t bits = UINT32_MAX;  // Those that may be set.
};

struct Instr {
  Op op = Op::Undef;
  Type type;
  uint8_t flags = 0;
  uint32_t first_operand = 0;
  uint32_t operand_count = 0;
  uint32_t imm = 0;
  uint32_t aux = 0;
  Range range;

  Attributes attributes() const { return {imm, aux, flags}; }
  uint64_t constant() const { return imm | uint64_t{aux} << 32; }
  bool is_leaf() const { return op == Op::Const || op == Op::Undef; }  // It is visible everywhere.
  bool is_jump() const { return op == Op::Break || op == Op::Continue; }
  bool is_pure() const {
    return has_trait(op, trait::pure) || ((flags & flag::reorder) != 0 && !has_trait(op, trait::effect));
  }
  // Whether it reads other lanes of its quad, as a derivative or a sample with an implicit level does.
  bool needs_quad() const;
};

constexpr uint32_t pack_argument(Argument argument) {
  return static_cast<uint32_t>(argument.kind) << 8 | argument.index;
}
constexpr Argument unpack_argument(uint32_t imm) {
  return {static_cast<ArgumentKind>(imm >> 8), static_cast<uint8_t>(imm)};
}

struct Shader {
  ShaderInfo info;
  std::vector<Instr> instrs;
  std::vector<Value> operand_pool;
  std::vector<Type> variables;  // What Get and Set name.

  Value size() const { return static_cast<Value>(instrs.size()); }
  const Instr& operator[](Value value) const { return instrs[value]; }
  Values operands(Value value) const {
    return {operand_pool.data() + instrs[value].first_operand, instrs[value].operand_count};
  }
  Value operand(Value value, unsigned index) const { return operand_pool[instrs[value].first_operand + index]; }

  // The phis of a Loop, EndIf or EndLoop are the values from marker + 1 on.
  uint32_t phi_count(Value marker) const;
  // Whether control never falls into this Else or EndIf, because the arm before it always jumps.
  bool arm_jumps(Value marker) const { return instrs[marker].aux != 0; }
};

// How many operands name each value.
std::vector<uint32_t> count_uses(const Shader& shader);

// For each value, the last place that can see it: the marker that ends its arm or loop, or the shader's size.
std::vector<Value> find_scope_ends(const Shader& shader);

}  // namespace fossilstat::builtin::ir
