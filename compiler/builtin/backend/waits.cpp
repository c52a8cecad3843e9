#include <map>
#include <utility>

#include "compiler/builtin/backend/jumps.h"
#include "compiler/builtin/backend/timing.h"

// Puts an s_waitcnt before the first use of each memory result. The hardware does not wait by itself: it would read the
// register's old value.
//
//   v0 = load p            v0 = load p
//   v1 = load q     ->     v1 = load q
//   v2 = v0 * v0           s_waitcnt vmcnt(1); v2 = v0 * v0
//
// A counter drops as each operation finishes, and s_waitcnt holds the wave until no more than a given number are left.
// Vector loads finish in order, and so does LDS. Scalar loads do not, nor do exports of different kinds, so only zero
// says that one of those is done.
//
// Within a block this keeps a scoreboard of the registers. Between blocks it is forward dataflow analysis, which goes
// round each loop until nothing changes.
namespace fossilstat::builtin::backend {
namespace {

enum Queue : uint8_t { VectorLoads, Lds, ScalarLoads, ExportReads, VectorStores, queue_count };

// The operations that may be under way, by the register that each will write or, for an export, has yet to read. Each
// says how many of its queue have surely been issued since.
using PendingSet = std::map<std::pair<uint16_t, Queue>, uint8_t>;

// Stands for the operation itself, which a barrier waits for whether or not it has a result.
constexpr uint16_t any_register = isa::literal.code;
constexpr int greatest_count = 62;
constexpr int first_number = greatest_count + 2;  // of a block's own operations; those from before it are below

Queue queue_of(const Instruction& instruction, Counter counter) {
  if (instruction.operands.empty()) return queue_count;  // no counter sees a cache being invalidated
  switch (counter) {
    case Counter::VectorLoads: return VectorLoads;
    case Counter::VectorStores: return VectorStores;
    case Counter::Exports: return ExportReads;
    case Counter::Lgkm: return instruction.is(Format::Ds) ? Lds : ScalarLoads;
    default: return queue_count;
  }
}

// Numbers the operations of each queue as a block issues them, and guesses when each will be done.
class WaitTracker {
 public:
  explicit WaitTracker(const PendingSet& at_entry) {
    issued_.fill(first_number - 1);
    for (const auto& [place, since] : at_entry) mark(place.second, place.first, first_number - 1 - since);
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
    if (isa::info(instruction.op).has(isa::flag::writes_exec)) await(ExportReads, isa::exec.code, counts);
    return counts;
  }

  int now() const { return now_; }

  // When the wait is likely to be over.
  int end_of(isa::WaitCounts counts) const {
    int end = 0;
    const auto await_number = [&](Queue queue, int left) {
      const int number = issued_[queue] - left;
      if (number > done_[queue] && number >= first_number) end = std::max(end, finishes_[queue][number - first_number]);
    };
    await_number(VectorLoads, counts.vm);
    await_number(Lds, counts.lgkm);
    if (counts.lgkm == 0) await_number(ScalarLoads, 0);
    if (counts.exp == 0) await_number(ExportReads, 0);
    return end;
  }

  void wait(isa::WaitCounts counts) {
    now_ = std::max(now_, end_of(counts));
    const auto complete = [&](Queue queue, int left) { done_[queue] = std::max(done_[queue], issued_[queue] - left); };
    const isa::WaitCounts never;
    if (counts.vm != never.vm) complete(VectorLoads, counts.vm);
    if (counts.lgkm != never.lgkm) complete(Lds, counts.lgkm);
    if (counts.lgkm == 0) complete(ScalarLoads, 0);
    if (counts.exp == 0) complete(ExportReads, 0);
  }

  // The number of the latest scalar load that the instruction must wait for, or 0.
  int awaited_scalar_load(const Instruction& instruction) const {
    int latest = 0;
    for (const auto list : {instruction.defs, instruction.operands})
      for (const Operand& operand : list)
        for (unsigned i = 0; i < operand.dwords() && operand.reg.is_scalar(); ++i)
          latest = std::max(latest, number_[operand.reg.code + i][ScalarLoads]);
    return latest > done_[ScalarLoads] ? latest : 0;
  }
  int next_scalar_load() const { return issued_[ScalarLoads] + 1; }
  void complete_scalar_loads_before(int number) { done_[ScalarLoads] = number - 1; }

  // Whether there were any to wait for.
  bool wait_for_stores() {
    const bool any = is_pending(VectorStores, any_register);
    done_[VectorStores] = issued_[VectorStores];
    return any;
  }

  // Whether it started an operation.
  bool issue(const Instruction& instruction) {
    const Timing timing = timing_of(instruction);
    now_ += (timing.is_vector ? 2 : 1) * std::max(timing.unit_cycles, 1);
    const Queue queue = queue_of(instruction, timing.counter);
    if (queue == queue_count) return false;
    ++issued_[queue];
    finishes_[queue].push_back(now_ + timing.latency);
    if ((instruction.storage & (mir::storage::global | mir::storage::shared)) != 0)
      mark(queue, any_register, issued_[queue]);
    for (const Operand& operand : queue == ExportReads ? instruction.operands : instruction.defs)
      for (unsigned i = 0; i < operand.dwords() && operand.reg.present(); ++i)
        mark(queue, operand.reg.code + i, issued_[queue]);
    if (queue == ExportReads) mark(queue, isa::exec.code, issued_[queue]);  // which it reads as late as its data
    return true;
  }

  // Returns whether that changed the set.
  bool add_pending_to(PendingSet& set, bool of_vgprs) const {
    bool changed = false;
    for (const auto& [reg, queue] : marked_) {
      if (Reg{reg}.is_vgpr() != of_vgprs || !is_pending(queue, reg)) continue;
      const auto [known, is_new] = set.try_emplace({reg, queue}, later(queue, reg));
      changed |= is_new || later(queue, reg) < known->second;
      known->second = std::min(known->second, later(queue, reg));
    }
    return changed;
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
  std::array<std::vector<int>, queue_count> finishes_;
  int now_ = 0;
};

isa::WaitCounts both(isa::WaitCounts a, isa::WaitCounts b) {
  return {std::min(a.vm, b.vm), std::min(a.exp, b.exp), std::min(a.lgkm, b.lgkm)};
}

// Writes one block with its waits.
class WaitPlacer {
 public:
  WaitPlacer(Program& program, WaitTracker& tracker, std::vector<Instruction*>& code)
      : program_(program), tracker_(tracker), code_(code) {}

  void add(Instruction& instruction) {
    isa::WaitCounts counts = tracker_.required(instruction);
    if (counts.lgkm == 0 && wait_before_batch(instruction)) counts = tracker_.required(instruction);
    if (counts.pack() != isa::WaitCounts().pack()) wait(counts);
    if (instruction.op == Op::s_waitcnt || (instruction.op == Op::s_waitcnt_vscnt && !tracker_.wait_for_stores()))
      return;
    if (instruction.is(Format::Smem) && tracker_.end_of({.lgkm = 0}) <= tracker_.now())
      batch_ = {code_.size(), tracker_.next_scalar_load()};
    if (tracker_.issue(instruction)) previous_ = nullptr;
    code_.push_back(&instruction);
  }

  // What a loop reads before it starts a load of its own is awaited once, here, and not in every iteration.
  void enter_loop(BlockId header) {
    constexpr size_t horizon = 256;  // instructions
    isa::WaitCounts counts;
    size_t seen = 0;
    const auto& blocks = program_.blocks;
    bool has_loaded = false;
    for (BlockId index = header; index < blocks.size() && blocks[index].loop_depth >= blocks[header].loop_depth;
         ++index) {
      if (++seen > horizon) break;
      for (const Instruction* instruction : blocks[index].instructions) {
        if (++seen > horizon) break;
        isa::WaitCounts needed = tracker_.required(*instruction);
        if (has_loaded) needed.vm = isa::WaitCounts().vm;
        counts = both(counts, needed);
        has_loaded |= instruction->is_vmem() && !instruction->defs.empty();
      }
    }
    if (counts.pack() != isa::WaitCounts().pack()) wait(counts);
  }

 private:
  // Scalar loads that were started when those before them were likely to be done.
  struct Batch {
    size_t position = 0;
    int first_number = 0;
  };

  Instruction* make_wait(isa::WaitCounts counts) {
    Instruction* wait = program_.create(Op::s_waitcnt, {}, {});
    wait->mods.offset = counts.pack();
    return wait;
  }

  // A wait joins the one before it if that is close by, with no operation started since, and would hardly last longer.
  void wait(isa::WaitCounts counts) {
    constexpr int close_by = 64, hardly = 8;  // cycles
    const bool joins = previous_ != nullptr && tracker_.now() <= previous_end_ + close_by &&
                       tracker_.end_of(counts) <= previous_end_ + hardly;
    tracker_.wait(counts);
    if (counts.lgkm == 0) batch_ = {};
    if (joins) {
      previous_->mods.offset = both(isa::WaitCounts::unpack(previous_->mods.offset), counts).pack();
    } else {
      code_.push_back(previous_ = make_wait(counts));
      previous_end_ = tracker_.now();
    }
  }

  // Waiting for an old scalar load would also wait for the new batch, unless it is done before the batch starts.
  bool wait_before_batch(const Instruction& instruction) {
    constexpr int worthwhile = 8;  // cycles
    const int awaited = tracker_.awaited_scalar_load(instruction);
    if (awaited == 0 || awaited >= batch_.first_number || tracker_.end_of({.lgkm = 0}) < tracker_.now() + worthwhile)
      return false;
    code_.insert(code_.begin() + batch_.position, make_wait({.lgkm = 0}));
    tracker_.complete_scalar_loads_before(std::exchange(batch_, {}).first_number);
    return true;
  }

  Program& program_;
  WaitTracker& tracker_;
  std::vector<Instruction*>& code_;
  Instruction* previous_ = nullptr;
  int previous_end_ = 0;
  Batch batch_;
};

bool falls_into_loop(const Program& program, BlockId index) {
  const Block& block = program.blocks[index];
  return index + 1 < program.blocks.size() && program.blocks[index + 1].loop_depth > block.loop_depth &&
         final_jump(block) == nullptr;
}

}  // namespace

void insert_waits(Program& program) {
  const size_t count = program.blocks.size();
  // An operation touches only the lanes that started it, so what is pending on VGPRs follows the logical graph.
  std::vector<std::vector<std::pair<BlockId, bool>>> successors(count);
  for (BlockId index = 0; index < count; ++index) {
    const Block& block = program.blocks[index];
    for (const BlockId before : block.linear_predecessors) successors[before].emplace_back(index, false);
    for (const BlockId before : block.logical_predecessors) successors[before].emplace_back(index, true);
  }

  // What is pending at each block's entry only grows, so going round until no loop changes comes to an end.
  std::vector<PendingSet> at_entry(count);
  std::vector<std::vector<Instruction*>> with_waits(count);
  std::vector<bool> is_stale(count, true);
  for (bool again = true; std::exchange(again, false);)
    for (BlockId index = 0; index < count; ++index) {
      if (!is_stale[index]) continue;
      is_stale[index] = false;
      with_waits[index].clear();
      WaitTracker tracker(at_entry[index]);
      WaitPlacer placer(program, tracker, with_waits[index]);
      for (Instruction* instruction : program.blocks[index].instructions) placer.add(*instruction);
      if (falls_into_loop(program, index)) placer.enter_loop(index + 1);
      for (const auto& [next, is_logical] : successors[index]) {
        if (!tracker.add_pending_to(at_entry[next], is_logical)) continue;
        is_stale[next] = true;
        again |= next <= index;
      }
    }
  for (BlockId index = 0; index < count; ++index) program.blocks[index].instructions = std::move(with_waits[index]);
}

}  // namespace fossilstat::builtin::backend
