#include <algorithm>
#include <utility>

#include "compiler/builtin/backend/timing.h"

// Memory instructions finish later than they issue. A counter drops as each does, and s_waitcnt holds the wave until
// no more than a given number are left. Vector loads finish in order, and so does LDS. Scalar loads do not, nor do
// exports of different kinds, so only zero says that one of those is done.
namespace fossilstat::builtin::backend {
namespace {

enum Queue : uint8_t { VectorLoads, Lds, ScalarLoads, ExportReads, VectorStores, queue_count };

// An operation that may be under way: it will write `reg`, or for an export has yet to read it.
struct Pending {
  uint16_t reg;
  Queue queue;
  uint8_t later;  // how many of its queue have surely been issued since

  auto operator<=>(const Pending&) const = default;
};
using PendingSet = std::vector<Pending>;  // sorted, with one entry for each register and queue

// Stands for the operation itself, which a barrier waits for whether or not it has a result.
constexpr uint16_t any_register = isa::literal.code;
constexpr int greatest_count = 62;

Queue queue_of(const Instruction& instruction) {
  if (instruction.operands.empty()) return queue_count;  // no counter sees a cache being invalidated
  switch (timing_of(instruction).counter) {
    case Counter::VectorLoads: return VectorLoads;
    case Counter::VectorStores: return VectorStores;
    case Counter::Exports: return ExportReads;
    case Counter::Lgkm: return instruction.is(Format::Ds) ? Lds : ScalarLoads;
    default: return queue_count;
  }
}

// Numbers the operations of each queue as a block issues them.
class WaitTracker {
 public:
  explicit WaitTracker(const PendingSet& at_entry) {
    issued_.fill(greatest_count + 1);
    for (const Pending& pending : at_entry) mark(pending.queue, pending.reg, issued_[pending.queue] - pending.later);
  }

  // The wait that must come before the instruction. For a wait, what is left of it.
  isa::WaitCounts required(const Instruction& instruction) const {
    isa::WaitCounts counts;
    if (instruction.op == Op::s_waitcnt) {
      const auto asked = isa::WaitCounts::unpack(instruction.mods.offset);
      if (asked.vm == 0) await(VectorLoads, any_register, counts);
      if (asked.lgkm == 0) await(Lds, any_register, counts);
      if (asked.lgkm == 0) await(ScalarLoads, any_register, counts);
    }
    for (const Operand& operand : instruction.operands) await_all(operand, ExportReads, queue_count, counts);
    const Queue in_order = instruction.is(Format::Ds) ? Lds : queue_count;
    for (const Operand& def : instruction.defs) await_all(def, VectorStores, in_order, counts);
    return counts;
  }

  void wait(isa::WaitCounts counts) {
    const auto complete = [&](Queue queue, int left) { done_[queue] = std::max(done_[queue], issued_[queue] - left); };
    const isa::WaitCounts never;
    if (counts.vm != never.vm) complete(VectorLoads, counts.vm);
    if (counts.lgkm != never.lgkm) complete(Lds, counts.lgkm);
    if (counts.lgkm == 0) complete(ScalarLoads, 0);
    if (counts.exp == 0) complete(ExportReads, 0);
  }

  // Whether there were any to wait for.
  bool wait_for_stores() {
    const bool any = is_pending(VectorStores, any_register);
    done_[VectorStores] = issued_[VectorStores];
    return any;
  }

  void issue(const Instruction& instruction) {
    const Queue queue = queue_of(instruction);
    if (queue == queue_count) return;
    ++issued_[queue];
    if ((instruction.storage & (mir::storage::global | mir::storage::shared)) != 0)
      mark(queue, any_register, issued_[queue]);
    for (const Operand& operand : queue == ExportReads ? instruction.operands : instruction.defs)
      for (unsigned i = 0; i < operand.dwords() && operand.reg.present(); ++i)
        mark(queue, operand.reg.code + i, issued_[queue]);
  }

  void add_pending_to(PendingSet& set) const {
    for (const auto& [reg, queue] : marked_)
      if (is_pending(queue, reg)) set.push_back({reg, queue, later(queue, reg)});
    std::sort(set.begin(), set.end());
    const auto same = [](const Pending& a, const Pending& b) { return a.reg == b.reg && a.queue == b.queue; };
    set.erase(std::unique(set.begin(), set.end(), same), set.end());
  }

 private:
  bool is_pending(Queue queue, uint16_t reg) const { return number_[reg][queue] > done_[queue]; }
  uint8_t later(Queue queue, uint16_t reg) const {
    return queue <= Lds ? std::min(issued_[queue] - number_[reg][queue], greatest_count) : 0;
  }
  void mark(Queue queue, uint16_t reg, int number) {
    if (number_[reg][queue] == 0) marked_.emplace_back(reg, queue);
    number_[reg][queue] = number;
  }

  void await(Queue queue, uint16_t reg, isa::WaitCounts& counts) const {
    if (!is_pending(queue, reg)) return;
    uint8_t& count = queue == VectorLoads ? counts.vm : queue == ExportReads ? counts.exp : counts.lgkm;
    count = std::min(count, later(queue, reg));
  }
  void await_all(const Operand& operand, Queue end, Queue except, isa::WaitCounts& counts) const {
    for (unsigned i = 0; i < operand.dwords() && operand.reg.present(); ++i)
      for (unsigned queue = 0; queue < end; ++queue)
        if (queue != except) await(static_cast<Queue>(queue), operand.reg.code + i, counts);
  }

  std::array<int, queue_count> issued_{}, done_{};
  std::array<std::array<int, queue_count>, 512> number_{};
  std::vector<std::pair<uint16_t, Queue>> marked_;
};

void place_waits(const Block& block, WaitTracker& tracker, Builder& builder) {
  for (Instruction* instruction : block.instructions) {
    const isa::WaitCounts counts = tracker.required(*instruction);
    if (counts.pack() != isa::WaitCounts().pack()) {
      tracker.wait(counts);
      builder.emit(Op::s_waitcnt).mods.offset = counts.pack();
    }
    if (instruction->op == Op::s_waitcnt || (instruction->op == Op::s_waitcnt_vscnt && !tracker.wait_for_stores()))
      continue;
    tracker.issue(*instruction);
    builder.append(instruction);
  }
}

}  // namespace

void insert_waits(Program& program) {
  const size_t count = program.blocks.size();
  std::vector<std::vector<BlockId>> successors(count);
  for (BlockId index = 0; index < count; ++index)
    for (const BlockId before : program.blocks[index].linear_predecessors) successors[before].push_back(index);

  // What is pending at each block's entry only grows, so going round until no loop changes comes to an end.
  std::vector<PendingSet> at_entry(count);
  std::vector<std::vector<Instruction*>> with_waits(count);
  std::vector<bool> is_stale(count, true);
  for (bool again = true; std::exchange(again, false);)
    for (BlockId index = 0; index < count; ++index) {
      if (!is_stale[index]) continue;
      is_stale[index] = false;
      with_waits[index].clear();
      Builder builder(program, with_waits[index]);
      WaitTracker tracker(at_entry[index]);
      place_waits(program.blocks[index], tracker, builder);
      for (const BlockId next : successors[index]) {
        const PendingSet before = at_entry[next];
        tracker.add_pending_to(at_entry[next]);
        if (at_entry[next] == before) continue;
        is_stale[next] = true;
        again |= next <= index;
      }
    }
  for (BlockId index = 0; index < count; ++index) program.blocks[index].instructions = std::move(with_waits[index]);
}

}  // namespace fossilstat::builtin::backend
