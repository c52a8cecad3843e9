#pragma once

#include <cstdint>
#include <vector>

#include "compiler/builtin/ir/ir.h"

// What the passes and instruction selection need to know about a shader. Each analysis takes linear time.
namespace fossilstat::builtin::opt {

using ir::no_value;
using ir::Op;
using ir::Value;

// The tree that the markers spell.
class Structure {
 public:
  explicit Structure(const ir::Shader& shader);

  // The If, Else or Loop that opens the scope holding `value`, or no_value. A construct's markers lie outside it.
  Value scope(Value value) const { return scopes_[value]; }
  // The If or Loop that a marker belongs to.
  Value construct(Value marker) const;

  // How many of a loop's jumps are `op`, which is Break or Continue.
  unsigned count_jumps(Value loop, Op op) const;

  // Calls `visit` with each Break and Continue of a loop.
  template <class Visit>
  void for_each_jump(Value loop, Visit visit) const {
    for (Value jump = next_jump_[loop]; jump != no_value; jump = next_jump_[jump]) visit(jump);
  }

  // Calls `visit` with each value that a phi may take.
  template <class Visit>
  void for_each_input(Value phi, Visit visit) const {
    const uint32_t slot = shader_[phi].imm;
    const Value merge = phi - slot - 1;
    const Value start = construct(merge);
    const auto from = [&](Value edge) {
      if (slot < shader_[edge].operand_count) visit(shader_.operand(edge, slot));
    };
    from(merge);
    if (shader_[merge].op == Op::EndIf) return from(shader_[start].imm);
    for_each_jump(start, [&](Value jump) {
      if ((shader_[jump].op == Op::Continue) == (merge == start)) from(jump);
    });
  }

 private:
  const ir::Shader& shader_;
  std::vector<Value> scopes_;
  std::vector<Value> next_jump_;
};

// The marker whose phis take the operands of an Else, EndIf, Loop, Break or Continue.
Value merge_of(const ir::Shader& shader, Value edge);

bool contains(const ir::Shader& shader, Op op);

// The last instruction before `end`, which is a jump if the scope that `end` closes ends in one.
Value last_before(const ir::Shader& shader, Value end);

// The first "if (c) { ...; jump }" that lies directly in [begin, end), or `end`.
Value find_exit(const ir::Shader& shader, Value begin, Value end, Op jump);

// Which values, ifs and loops the shader's effects depend on. Loops are taken to end, and to do nothing by taking
// time unless they read coherent memory.
std::vector<uint8_t> find_live(const ir::Shader& shader, const Structure& structure);

// Whether it is harmless to compute the value in lanes and iterations that would not have.
bool may_speculate(const ir::Shader& shader, Value value);

// The divergence analysis's verdict on a value.
enum class Spread : uint8_t {
  Scalar,     // All active lanes agree, and the scalar unit can compute it.
  Uniform,    // They agree, but it comes from the vector unit.
  Divergent,  // They may differ.
};

std::vector<Spread> find_spread(const ir::Shader& shader);

// Where a write is seen. SPIR-V lets any two declarations be taken not to alias; here only those of different spaces
// are, short of flag::aliased.
enum Space : uint8_t { BufferSpace, ImageSpace, SharedSpace, ScratchSpace, SpaceCount };

Space space_of(Op access);

// An offset or address as a value plus a constant.
struct Sum {
  Value base = no_value;  // Absent when all of it is constant.
  int64_t constant = 0;
  bool may_wrap = false;  // Whether the addition may rely on overflow, as when the base is negative.
};

Sum split_sum(const ir::Shader& shader, Value value);

}  // namespace fossilstat::builtin::opt
