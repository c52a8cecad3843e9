// Reassociates a sum of products so that its last term starts the chain. The first product then has something to add
// to, and the addition goes.
//
//   t = a * b; u = fma c, d, t; x = u + k     ->     t = fma a, b, k; x = fma c, d, t
//
// It changes the order of rounding, so none of the chain may be precise, and it may overflow where the old order did
// not.
#include "compiler/builtin/combine/combine.h"
#include "compiler/builtin/combine/dataflow.h"

namespace fossilstat::builtin::combine {
namespace {

constexpr unsigned longest_chain = 8;

bool is_loose(const Instruction& instruction, Op op) {
  return instruction.op == op && !instruction.precise && is_plain(instruction);
}

// Adding a large constant and then taking it away is how programs round, and that must see the whole sum.
bool may_round(const Operand& addend) { return addend.is_constant() && (addend.bits & 0x7fffffff) >= 0x44800000; }

class AddendFolder {
 public:
  explicit AddendFolder(mir::Program& program) : flow_(program), positions_(program.temp_count()) {}

  void run() {
    uint32_t position = 0;
    for (Instruction* instruction : flow_.program().body()) {
      if (instruction->is_marker()) stretch_start_ = position;
      for (const Operand& def : instruction->defs)
        if (def.is_temp()) positions_[def.id()] = position;
      ++position;
      if (is_loose(*instruction, Op::v_add_f32) && !fold(*instruction, 0)) fold(*instruction, 1);
    }
    flow_.sweep();
  }

 private:
  // What makes the source, if nothing else reads that and it is read as it is.
  Instruction* link(const Instruction& user, unsigned index) const {
    const Source source = source_of(user, index);
    Instruction* producer = flow_.producer(source.operand);
    const bool is_private = producer != nullptr && flow_.uses(source.operand) == 1 && !source.neg && !source.abs;
    return is_private && positions_[source.operand.id()] >= stretch_start_ ? producer : nullptr;
  }

  bool fold(Instruction& sum, unsigned index) {
    const Source addend = source_of(sum, 1 - index);
    Instruction* last = link(sum, index);
    Instruction* first = last;
    for (unsigned length = 0; first != nullptr && is_loose(*first, Op::v_fma_f32) && length < longest_chain; ++length)
      first = link(*first, 2);
    if (first == nullptr || first == last || !is_loose(*first, Op::v_mul_f32) || may_round(addend.operand))
      return false;
    if (addend.operand.is_temp() && positions_[addend.operand.id()] > positions_[first->defs[0].id()]) return false;
    Draft draft(*first);
    draft.become(Op::v_fma_f32, {source_of(*first, 0), source_of(*first, 1), addend});
    return flow_.replace(*first, draft) && flow_.absorb(*last, Draft(*last), sum);
  }

  Dataflow flow_;
  std::vector<uint32_t> positions_;  // by temp; of a sum that was folded, later than it really is
  uint32_t stretch_start_ = 0;
};

}  // namespace

void fold_addends(mir::Program& program) {
  if (!program.info.float_mode.preserve_special_32) AddendFolder(program).run();
}

}  // namespace fossilstat::builtin::combine
