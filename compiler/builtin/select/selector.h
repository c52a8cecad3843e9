#pragma once

#include <array>
#include <vector>

#include "compiler/builtin/ir/ir.h"
#include "compiler/builtin/mir/builder.h"
#include "compiler/builtin/opt/analysis.h"

namespace fossilstat::builtin::select {

using ir::Value;
using isa::Op;
using mir::constant;
using mir::Operand;
using mir::Pseudo;
using mir::Temp;
using IrOp = ir::Op;

// Turns each instruction into machine instructions as it comes. A value that the divergence analysis calls scalar is
// in SGPRs or is a constant; any other may be in either file. Whatever a use might want, such as both a tuple and its
// parts, is emitted freely, and what goes unread is removed at the end.
class Selector {
 public:
  Selector(const ir::Shader& shader, mir::Program& program);
  void run();

 private:
  // select.cpp: order and structure.
  void visit(Value value);
  void visit_marker(Value value);
  void record_edge(Value edge);
  void record_untaken_edge(Value closer, Value merge);
  void emit_phis(Value merge);
  void complete_phis(Value merge);

  // operands.cpp: where values are, and getting them where an instruction needs them.
  enum class Form : uint8_t { Vgpr, Sgpr, Mask, QuadOrigin };
  bool is_scalar(Value value) const { return spread_[value] == opt::Spread::Scalar; }
  Value source(Value value, unsigned index) const { return in_.operand(value, index); }
  mir::RegClass class_of(Value value) const;
  Operand get(Value value) const;
  Operand part(Value value, unsigned dword) const;
  Operand in_vgprs(Value value);
  Operand in_vgprs(Value value, unsigned first_dword, unsigned dwords);
  Operand in_sgprs(Value value);  // Of a value that all lanes agree on. A constant stays one.
  Operand in_register(Operand operand);
  Operand to_vgpr(Operand operand);
  void define(Value value, Operand whole);
  void define_parts(Value value, std::span<const Operand> parts);
  void split_into(Operand tuple, std::vector<Operand>& parts);
  Operand& converted(Value value, Form form);
  void forget_conversions(size_t kept);
  Temp valu(Op op, mir::Operands operands);
  Temp salu(Op op, mir::Operands operands);
  Operand salu_with_scc(Op op, mir::Operands operands, Operand* result = nullptr);

  // arithmetic.cpp
  void visit_arithmetic(Value value);
  Operand integer(Value value);
  Operand sum_with_carry(Value value);
  void wide_sum(Value value);
  Operand extension(Value value);
  Operand real(Value value);

  // booleans.cpp
  void emit_conditional(Pseudo pseudo, Value condition, bool by_lane);  // An If, a Discard or a Demote.
  Operand in_scc(Value value, bool inverted = false);
  Operand set_scc(Value value, bool inverted);
  Operand as_mask(Value value);
  Operand compare(Value value, bool in_vector_unit, bool inverted);
  Operand logic(Value value, bool of_masks, Operand* scc = nullptr);
  Operand selection(Value value);
  void visit_boolean(Value value);

  // memory.cpp
  struct Address {
    Operand vector;
    Operand scalar;
    int32_t offset = 0;
  };
  Address buffer_address(Value value);
  Address global_address(Value value);
  Address local_address(Value value, int64_t limit);
  mir::Instruction& emit_access(Value value, Op buffer_op, Operand result, Address address, Operand data);
  Address address_of(Value value);
  void scalar_load(Value value);
  void vector_access(Value value);
  void shared_access(Value value);
  void atomic(Value value);
  void formatted_access(Value value);
  Operand atomic_data(Value data, Value compare);
  void mark_access(mir::Instruction& instruction, Value value, uint8_t storage) const;

  // image.cpp
  void visit_image(Value value);

  // lanes.cpp: fragments, exports and subgroups.
  void visit_fragment(Value value);
  void visit_subgroup(Value value);
  Operand move_between_lanes(Value value, Operand dword);
  Operand count_below(Operand low, Operand high);
  Operand exchange(Operand dword, uint32_t mask);
  Temp quad_swizzled(Op op, mir::Operands operands, uint32_t pattern);

  const ir::Shader& in_;
  mir::Builder b_;
  const mir::LaneMasks& masks_;
  std::vector<uint8_t> live_;
  std::vector<uint32_t> uses_;
  std::vector<opt::Spread> spread_;
  std::vector<Operand> values_;
  std::vector<uint32_t> first_part_;
  std::vector<Operand> parts_;

  // The boolean that the last instruction to write SCC left there.
  struct {
    Value value = ir::no_value;
    bool inverted = false;
    Operand flag;
  } scc_;

  // Conversions serve until the scope that they were made in ends.
  std::vector<std::array<uint32_t, 4>> conversion_of_;
  struct Conversion {
    Value value;
    Form form;
    Operand operand;
  };
  std::vector<Conversion> conversions_;

  struct Construct {
    Value marker;
    size_t conversions;
    size_t first_phi = 0;          // A loop's, in the program's body.
    std::vector<Operand> entries;  // What the edges into a loop's start pass, one edge after another.
    std::vector<Operand> exits;    // Likewise for its end, or an if's.
  };
  std::vector<Construct> open_;
  std::vector<size_t> open_loops_;
};

}  // namespace fossilstat::builtin::select
