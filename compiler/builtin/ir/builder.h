#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "compiler/builtin/ir/ir.h"

namespace fossilstat::builtin::ir {

// What a Builder does to an instruction besides appending it. Constants are always folded.
struct BuilderOptions {
  bool simplify = true;       // Apply the algebraic rules.
  bool number_values = true;  // Reuse an equal pure instruction that is in scope.
};

// Appends to a shader. The value that a call returns may be an older one or a constant, so ask it rather than assume.
// Where control cannot reach (after a jump, or in the arm that a constant condition rules out) calls are accepted,
// emit nothing and return undefined values. A span of the shader's operands does not survive a call.
class Builder {
 public:
  explicit Builder(Shader& shader, BuilderOptions options = {});

  void reserve(size_t instructions);

  Shader& shader() const { return shader_; }
  Instr operator[](Value value) const { return shader_[value]; }
  Type type(Value value) const { return shader_[value].type; }
  std::optional<uint64_t> as_constant(Value value) const;

  Value constant(Type type, uint64_t bits);
  Value real(Type type, double number);
  Value u32(uint32_t number) { return constant(b32, number); }
  Value f32(float number) { return real(b32, number); }
  Value boolean(bool truth) { return constant(b1, truth); }
  Value undef(Type type);
  Value argument(Argument argument) { return emit(Op::Arg, b32, {}, {pack_argument(argument)}); }

  // Any operation but structure. `type` counts only where ops.inc says Given.
  Value emit(Op op, Type type, Values operands, Attributes attributes = {});
  Value emit(Op op, Type type, std::initializer_list<Value> operands, Attributes attributes = {}) {
    return emit(op, type, Values(operands.begin(), operands.size()), attributes);
  }
  // These take flag::exact from `exact`.
  Value alu(Op op, Value a, Value b = no_value, Value c = no_value);
  Value convert(Op op, Type to, Value value);
  Value select(Value condition, Value yes, Value no) { return alu(Op::Select, condition, yes, no); }
  bool exact = false;

  Value vec(Values elements);                  // Of one element, that element.
  Value extract(Value tuple, unsigned index);  // Of a scalar, that scalar.

  // The comparison of those operands if it has been made and is in scope, and otherwise no_value.
  Value find_comparison(Op op, Value x, Value y) const;

  // Variables may be read and written anywhere, and start undefined.
  uint32_t add_variable(Type type);
  Value get(uint32_t variable);
  void set(uint32_t variable, Value value);

  // Code that uses variables passes no values here and ignores the results. Otherwise each way into a merge passes
  // one value for each phi, and the phis come back. An arm that has jumped passes none.
  void begin_if(Value condition);
  void hint_branch(BranchHint hint);         // Of the if just begun.
  void begin_else(Values then_values = {});  // May be left out when there are no values.
  std::vector<Value> end_if(Values else_values = {});
  std::vector<Value> begin_loop(Values initial = {});
  void hint_loop(LoopHint hint);  // Of the loop just begun.
  void break_loop(Values results = {});
  void continue_loop(Values next = {});
  std::vector<Value> end_loop();  // Reaching it continues. Returns nothing if no Break was reachable.
  bool reachable() const { return reachable_; }

 private:
  struct Frame {
    enum Kind : uint8_t {
      Dead,      // Begun where control cannot reach.
      OnlyThen,  // An if on a constant.
      OnlyElse,
      Branch,
      Exited,  // An if whose first arm jumped. It is closed already, and its second arm is written after it.
      Loop,
    };
    Kind kind = Dead;
    bool in_else = false;
    bool then_falls = false;
    bool has_break = false;
    Value marker = no_value;
    uint32_t outer_loop = 0;
    std::vector<Value> values;  // The first arm's, or those of a loop's first Break.
    std::vector<bool> breaks_agree;
  };

  Value emit_arithmetic(Op op, Type type, Values given, uint8_t flags);
  Value append(Op op, Type type, Values operands, Attributes attributes);
  Value intern(Op op, Type type, Values operands, Attributes attributes);
  void resize_table(size_t size);
  void open_scope();
  void close_scope();
  bool is_visible_at(Value value, Value marker) const;
  bool are_twins(Value first, Value second, Value marker) const;
  std::vector<Value> close_branch(const Frame& frame, Values else_values);
  std::vector<Value> append_phis(Values like);
  void jump(Op op, Values values);

  Shader& shader_;
  BuilderOptions options_;
  bool reachable_ = true;
  unsigned rule_depth_ = 0;
  std::vector<Frame> frames_;
  uint32_t loop_frame_ = UINT32_MAX;

  // Value numbering: an open-addressed table, whose entries count only while their scope is open.
  struct Entry {
    Value value = no_value;
    uint32_t hash = 0;
    uint32_t scope = 0;
  };
  std::vector<Entry> table_;
  size_t table_used_ = 0;
  std::vector<uint8_t> scope_is_open_;
  std::vector<uint32_t> scopes_;
};

}  // namespace fossilstat::builtin::ir
