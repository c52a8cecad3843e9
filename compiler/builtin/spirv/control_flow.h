#pragma once

#include <vector>

#include "compiler/builtin/spirv/context.h"

// Structured control flow and calls.
//
// The IR has only ifs, and loops with break. SPIR-V's other jumps all go forwards: to a loop's continue target, past a
// switch, or out of a function. Where only one arm of an if jumps, what follows the if is moved into the other arm.
// Elsewhere the jump sets a flag, and what it passes over is put under a test of that flag.
namespace fossilstat::builtin::spirv {

enum class Scope : uint8_t {
  Function,
  Body,  // of a loop, up to its continue target
  Case,
  Loop,
  Continuing,
  Selection,
};

// A set of the first three scopes: those whose flags may have been raised.
using Jumps = uint8_t;
constexpr Jumps jump_out_of(Scope scope) { return 1 << static_cast<int>(scope); }

struct Construct {
  Scope scope = Scope::Selection;
  Id exit = 0;       // the block that ends it
  Id next_case = 0;  // that it may fall into
  uint32_t flag = 0;
  uint32_t falls = 0;  // the variable that says it did
  bool exit_reached = false;
  bool left_by_return = false;
};

// Blocks that follow one another at one level of nesting.
struct Sequence {
  uint32_t open_ifs = 0;  // that hold the rest of it
  uint32_t guards = 0;    // how many of the innermost of those keep out only lanes that have raised a flag
  Jumps jumps = 0;
};

struct SwitchCase {
  Id label = 0;
  Value condition = no_value;
  Id falls_into = 0;
  bool is_fallen_into = false;
};

class BodyTranslator {
 public:
  explicit BodyTranslator(Context& c)
      : c_(c),
        b_(c.b),
        visited_in_(c.module.id_count()),
        walked_in_(c.module.id_count()),
        phi_variables_(c.module.id_count(), no_value),
        phi_positions_(c.module.id_count()) {}

  // Returns the leaves of its result.
  std::vector<Value> call(Id function, Words arguments);

 private:
  struct Frame {
    Id function = 0;
    uint32_t serial = 0;
    size_t first_construct = 0;
    const Type* result = nullptr;
    uint32_t first_result = 0;
  };

  Id bind_parameters(Instruction function, Words arguments);
  Jumps sequence(Id first, bool starts_loop = false);
  Jumps follow(const Block& from, Id target);
  Id block(const Block& block, Sequence& within);
  Id conditional(const Block& block, Sequence& within);
  Id loop(const Block& header, Sequence& within);
  Id switch_on(const Block& header, Sequence& within);
  std::vector<SwitchCase> read_cases(const Block& header);
  void order_cases(std::vector<SwitchCase>& cases);
  Jumps one_case(const SwitchCase& which, uint32_t falls);
  void return_from(Instruction terminator, Sequence& within);

  Construct* exited_by(Id target);
  Construct* innermost(Scope scope);
  void leave(Construct& construct, Id target, Sequence& within);
  void skip_rest_after(Jumps jumps, Sequence& within);
  template <class Predicate>
  Id first_in_sequence(Id start, Predicate is_wanted);
  Id meeting_point(Id first, Id second);
  bool only_terminates(Id label);

  void push(Scope scope, Id exit);
  Construct pop();
  void open_if(Sequence& within, bool is_guard = true);
  void merge_guards(Sequence& within);
  Jumps flag_end_of_construct();
  void nest();

  void pass_phis(const Block& from, Id target);
  Id phi_value(Instruction phi, Id from);
  uint32_t phi_variables(Instruction phi);
  uint32_t add_variables(const Type& type);
  void set_variables(uint32_t first, const Type& type, Id value);
  std::vector<Value> get_variables(uint32_t first, const Type& type);
  void forget_variables(uint32_t first, uint32_t count);

  Context& c_;
  ir::Builder& b_;
  std::vector<Construct> constructs_;
  std::vector<Frame> frames_;
  uint32_t calls_ = 0;
  uint32_t depth_ = 0;
  uint32_t loop_depth_ = 0;
  std::vector<uint32_t> visited_in_;  // for each label, the serial of the last call that reached it
  std::vector<uint32_t> walked_in_;   // likewise, of the last search for a meeting point
  uint32_t walks_ = 0;
  std::vector<uint32_t> phi_variables_;
  std::vector<uint32_t> phi_positions_;
};

// The first wanted block that the sequence from `start` leads to, or 0.
template <class Predicate>
Id BodyTranslator::first_in_sequence(Id start, Predicate is_wanted) {
  for (Id at = start; exited_by(at) == nullptr || is_wanted(at);) {
    if (is_wanted(at)) return at;
    c_.spend(16);  // Only this ends a cycle, which a valid module does not have.
    const Block& here = c_.module.block(at);
    const Instruction last = here.terminator;
    if (here.merge != 0) {
      at = here.merge;
    } else if (last.opcode() == spv::OpBranch) {
      at = last[1];
    } else if (last.opcode() == spv::OpBranchConditional) {
      at = is_wanted(last[2]) || (!is_wanted(last[3]) && exited_by(last[2]) == nullptr) ? last[2] : last[3];
    } else {
      break;
    }
  }
  return 0;
}

}  // namespace fossilstat::builtin::spirv
