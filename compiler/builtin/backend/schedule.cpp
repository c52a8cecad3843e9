#include "compiler/builtin/backend/dependences.h"
#include "compiler/builtin/backend/occupancy.h"
#include "compiler/builtin/backend/spill.h"
#include "compiler/builtin/backend/timing.h"

// Reorders each block so that a wave has work to do while it waits. A wave issues in order, and a vector load takes
// hundreds of cycles, so a load that starts just before its use stalls everything behind it.
//
//   a = load p               a = load p
//   x = a * a         ->     b = load q
//   b = load q               x = a * a
//   y = b * b                y = b * b
//
// This is top-down list scheduling with the critical path as the priority, over a window of the block. Of the
// instructions that wait for no other, it issues the one that can start soonest. A tie goes to one that extends a
// clause, then to loads and what feeds them, then to the longest chain.
//
// A result that is made early holds its registers for longer. So an instruction may overtake others only if they could
// all still follow, in their old order, within a budget of registers that costs no wave. The first in line can always
// go, so the scheduler never has to go back on a choice.
namespace fossilstat::builtin::backend {
namespace {

constexpr uint32_t window_size = 256;

Timing pseudo_timing(const Instruction& instruction) {
  const bool is_vector = !instruction.defs.empty() && instruction.defs[0].is_vgpr();
  if (instruction.pseudo == Pseudo::Reload && is_vector) return {320, Unit::Vmem, 1, 0, Counter::VectorLoads, true};
  // Most copies within a file are merged away.
  const auto is_free = [&](const Operand& source) {
    return source.is_undefined() || (source.is_temp() && source.is_vgpr() == is_vector);
  };
  const bool is_alias = instruction.pseudo == Pseudo::SplitVector || instruction.pseudo == Pseudo::ExtractVector;
  if (is_alias || (instruction.is_copy() && std::ranges::all_of(instruction.operands, is_free))) return {};
  return {is_vector ? 5 : 2, is_vector ? Unit::Valu : Unit::Scalar, 1, 0, Counter::None, is_vector};
}

// Until these two have run, the registers that the arguments came in are taken.
bool frees_arguments(const Instruction& instruction) {
  return instruction.pseudo == Pseudo::Start || (instruction.is_copy() && instruction.defs[0].reg == isa::m0);
}

// An instruction of the block that is being scheduled.
struct Item {
  Instruction* instruction;
  Timing timing;
  uint32_t blockers = 0;      // its dependences on instructions that have not been issued
  int ready_at = 0;           // the cycle when its sources arrive
  uint32_t scalar_batch = 0;  // the latest batch of scalar loads that it reads from
  int height = 0;             // cycles of the longest chain from here to the end of the block
  uint8_t fed_dwords = 0;     // of the vector load that it feeds
  bool feeds_load = false;    // or is one
  bool feeds_phi = false;
  bool stays = false;     // overtakes nothing
  bool is_alias = false;  // only names the parts of a tuple, and so goes at once
  bool is_issued = false;
};

// The cycles of one wave, as far as the instructions that have been issued.
class IssueClock {
 public:
  // Scalar loads return in any order, so whatever reads one waits for its whole batch.
  int start_of(const Item& item) const {
    return std::max({now_, item.ready_at, item.timing.complex_cycles != 0 ? complex_free_at_ : 0,
                     item.scalar_batch == scalar_batch_ ? scalar_batch_end_ : 0});
  }

  // Returns when the result is there. A vector instruction starts twice, once for each half of the wave.
  int issue(Item& item) {
    const Timing& timing = item.timing;
    const int last_start =
        start_of(item) + (timing.is_vector ? std::max(timing.unit_cycles, timing.complex_cycles) : 0);
    now_ = last_start + timing.unit_cycles;
    if (timing.complex_cycles != 0) complex_free_at_ = last_start + timing.complex_cycles;
    if (last_start >= scalar_batch_end_) ++scalar_batch_;
    if (item.instruction->is(Format::Smem)) {
      item.scalar_batch = scalar_batch_;
      scalar_batch_end_ = std::max(scalar_batch_end_, last_start + timing.latency);
    }
    return last_start + timing.latency;
  }

 private:
  int now_ = 0, complex_free_at_ = 0, scalar_batch_end_ = 0;
  uint32_t scalar_batch_ = 1;
};

class Scheduler {
 public:
  Scheduler(Program& program, const Liveness& liveness, Demand budget)
      : program_(program),
        liveness_(liveness),
        budget_(budget),
        dependences_(program),
        reads_left_(program.temp_count()),
        arrivals_(program.temp_count()) {}

  void run(BlockId index, std::span<const Demand> demand) {
    auto& instructions = program_.blocks[index].instructions;
    if (instructions.size() < 2) return;
    dependences_.analyse(instructions);
    live_ = {};
    for (const uint32_t temp : liveness_.live_in(index)) live_.add(program_.classes[temp]);
    for (const uint32_t temp : liveness_.live_out(index)) ++reads_left_[temp];
    prepare(instructions, demand);
    for (Instruction*& slot : instructions) {
      slide_window();
      slot = issue(choose());
    }
    for (const uint32_t temp : liveness_.live_out(index)) reads_left_[temp] = 0;
  }

 private:
  // What an instruction that has not been issued asks of those that overtake it.
  struct Claim {
    Demand demand;        // at least what is live around it, if those before it go first
    int load_dwords = 0;  // of its result, if it is a vector load

    void add(const Claim& other) {
      demand.raise_to(other.demand);
      load_dwords += other.load_dwords;
    }
  };
  static constexpr int no_demand = -(1 << 28);

  // From the end, since an instruction's priority follows from those that depend on it.
  void prepare(const std::vector<Instruction*>& instructions, std::span<const Demand> demand) {
    items_.resize(instructions.size());
    claims_.resize(instructions.size());
    head_ = window_end_ = 0;
    previous_ = nullptr;
    for (size_t i = instructions.size(); i-- > 0;) {
      Instruction& instruction = *instructions[i];
      Item& item =
          items_[i] = {&instruction, instruction.is_pseudo() ? pseudo_timing(instruction) : timing_of(instruction)};
      claims_[i] = {demand[i], item.timing.counter == Counter::VectorLoads ? int(instruction.defs[0].dwords()) : 0};
      find_priority(i);
      find_freedom(item);
      count_reads(item);
    }
  }

  void find_priority(uint32_t index) {
    Item& item = items_[index];
    item.feeds_load = item.timing.counter != Counter::None && !item.instruction->defs.empty();
    item.height = item.timing.latency;
    for (const Dependences::Edge& edge : dependences_.from(index)) {
      Item& next = items_[edge.to];
      ++next.blockers;
      item.height = std::max(item.height, next.height + (edge.carries_value ? item.timing.latency : 0));
      item.feeds_load |= next.feeds_load;
      item.fed_dwords = std::max<int>({item.fed_dwords, next.fed_dwords, claims_[edge.to].load_dwords});
      item.feeds_phi |= edge.carries_value && writes_variable(*next.instruction);
    }
  }

  // A load writes the parts that nothing reads as well, so their registers stay taken until it is done. The split
  // that would free them is therefore no alias.
  void find_freedom(Item& item) const {
    const Instruction& instruction = *item.instruction;
    const auto is_read = [&](const Operand& part) { return reads_left_[part.id()] != 0; };
    const bool splits = instruction.pseudo == Pseudo::SplitVector;
    const bool is_idle_copy = instruction.is_copy() && !splits && !item.feeds_load && item.timing.unit == Unit::None;
    item.is_alias = splits && std::ranges::all_of(instruction.defs, is_read);
    item.stays = instruction.is(Format::Sopp) || is_idle_copy || writes_variable(instruction);
  }

  void count_reads(Item& item) {
    for (const Operand& operand : item.instruction->operands) {
      if (!operand.is_temp()) continue;
      ++reads_left_[operand.id()];
      item.ready_at = std::max(item.ready_at, arrivals_[operand.id()]);
    }
  }

  void slide_window() {
    for (; window_end_ < std::min<size_t>(items_.size(), head_ + window_size); ++window_end_)
      if (items_[window_end_].blockers == 0) make_ready(window_end_);
  }

  void make_ready(uint32_t index) {
    if (!items_[index].stays) ready_.insert(std::ranges::lower_bound(ready_, index), index);
  }

  bool writes_variable(const Instruction& instruction) const {
    return instruction.pseudo == Pseudo::Copy && instruction.defs[0].is_temp() &&
           liveness_.is_variable(instruction.defs[0].id());
  }

  // How much more is live after the instruction than before, if it issues now. Variables are never seen to die.
  Demand growth(const Instruction& instruction) const {
    Demand change;
    for (const Operand& def : instruction.defs)
      if (def.is_temp() && reads_left_[def.id()] != 0) change.add(def.rc);
    const auto sources = instruction.operands;
    for (auto source = sources.begin(); source != sources.end(); ++source)
      if (source->is_temp() && reads_left_[source->id()] <= sources.size() && !liveness_.is_variable(source->id()) &&
          std::count(source, sources.end(), *source) == reads_left_[source->id()])
        change.remove(source->rc);
    return change;
  }

  // A phi's next value, made while the old one is still needed, could not share its register.
  bool would_cost_a_copy(const Item& item, Demand change) const {
    const auto is_read_again = [&](const Operand& source) {
      return source.is_temp() && source.is_vgpr() && reads_left_[source.id()] != 1;
    };
    return item.feeds_phi && !item.feeds_load &&
           (change.is_growth() || std::ranges::any_of(item.instruction->operands, is_read_again));
  }

  // Arithmetic leaves room for the loads that it overtakes or feeds, which gain far more by going early.
  bool fits(uint32_t index, Demand change, const Claim& overtaken) const {
    const int reserve =
        claims_[index].load_dwords != 0 ? 0 : overtaken.load_dwords + std::max(items_[index].fed_dwords - 1, 0);
    return (change.vgprs <= 0 || overtaken.demand.vgprs + change.vgprs + reserve <= budget_.vgprs) &&
           (change.sgprs <= 0 || overtaken.demand.sgprs + change.sgprs <= budget_.sgprs);
  }

  // Lower is better.
  int64_t rank(const Item& item) const {
    if (item.is_alias) return INT64_MIN;
    const bool extends_clause = previous_ != nullptr && item.timing.counter == previous_->timing.counter &&
                                item.timing.counter != Counter::None &&
                                belong_in_one_clause(*previous_->instruction, *item.instruction);
    // Addresses are made somewhat before the loads that are ready, so that the loads can go together.
    // A scalar load goes before vector arithmetic, which can then fill the wait for it.
    const int lead = (item.timing.counter == Counter::None ? 32 : 0) + (item.timing.unit == Unit::Scalar ? 32 : 0);
    const int urgency = item.height + (extends_clause ? 1 << 30 : item.feeds_load ? (1 << 29) + lead : 0);
    return (int64_t{clock_.start_of(item)} << 32) - urgency;
  }

  // The ready instructions come in order, so each has to overtake all that the one before it had to.
  uint32_t choose() const {
    if (frees_arguments(*items_[head_].instruction)) return head_;
    uint32_t best = head_, passed = head_;
    int64_t best_rank = rank(items_[head_]);
    Claim overtaken{live_};
    for (const uint32_t index : ready_) {
      const int64_t item_rank = rank(items_[index]);
      if (item_rank >= best_rank) continue;
      const Demand change = growth(*items_[index].instruction);
      if (would_cost_a_copy(items_[index], change) || !fits(index, change, overtaken)) continue;
      while (change.is_growth() && passed < index) overtaken.add(claims_[passed++]);
      if (!fits(index, change, overtaken)) continue;
      best = index;
      best_rank = item_rank;
    }
    return best;
  }

  Instruction* issue(uint32_t index) {
    Item& item = items_[index];
    account_for_registers(index);
    if (!item.stays) ready_.erase(std::ranges::lower_bound(ready_, index));
    item.is_issued = true;
    while (head_ < items_.size() && items_[head_].is_issued) ++head_;

    const bool takes_time = item.timing.unit != Unit::None;
    if (takes_time) previous_ = &item;
    release_dependents(index, takes_time ? clock_.issue(item) : item.ready_at);
    return item.instruction;
  }

  void release_dependents(uint32_t index, int done_at) {
    const Item& item = items_[index];
    for (const Operand& def : item.instruction->defs)
      if (def.is_temp()) arrivals_[def.id()] = done_at;
    for (const Dependences::Edge& edge : dependences_.from(index)) {
      Item& next = items_[edge.to];
      if (--next.blockers == 0 && edge.to < window_end_) make_ready(edge.to);
      if (!edge.carries_value) continue;
      next.ready_at = std::max(next.ready_at, done_at);
      next.scalar_batch = std::max(next.scalar_batch, item.scalar_batch);
    }
  }

  // What it defines is live, and what it reads for the last time is dead, around each instruction that it overtakes.
  void account_for_registers(uint32_t index) {
    const Instruction& instruction = *items_[index].instruction;
    const Demand change = growth(instruction), exact = claims_[index].demand;
    if (change.vgprs != 0 || change.sgprs != 0)
      for (uint32_t i = head_; i < index; ++i) claims_[i].demand += change;
    live_ += change;
    // The demand of the first in line is exact, and includes the deaths that `growth` does not see.
    if (index == head_) live_ = {std::min(live_.sgprs, exact.sgprs), std::min(live_.vgprs, exact.vgprs)};
    claims_[index] = {{no_demand, no_demand}};
    for (const Operand& operand : instruction.operands)
      if (operand.is_temp()) --reads_left_[operand.id()];
  }

  Program& program_;
  const Liveness& liveness_;
  const Demand budget_;
  Dependences dependences_;
  std::vector<uint32_t> reads_left_;  // by temp; being live out of the block counts as one
  std::vector<int> arrivals_;         // by temp. The clock runs on from block to block
  std::vector<Item> items_;
  std::vector<Claim> claims_;
  std::vector<uint32_t> ready_;         // the items of the window that wait for no other and may overtake, in order
  uint32_t head_ = 0, window_end_ = 0;  // the head is the first in line: the oldest that has not been issued
  Demand live_;
  IssueClock clock_;
  const Item* previous_ = nullptr;
};

}  // namespace

void reschedule(Program& program, int spare_vgprs) {
  for (Block& block : program.blocks) block.instructions = block.unscheduled;
  const Liveness liveness(program);
  const RegisterDemand demand(program, liveness);
  const Demand limits = register_limits(program);
  const int vgprs = std::min(limits.vgprs, vgprs_at_same_occupancy(program, demand.peak.vgprs));
  // The allocator needs some slack to align tuples of SGPRs.
  Scheduler scheduler(program, liveness, {limits.sgprs - limits.sgprs / 6, vgprs - spare_vgprs});
  for (BlockId index = 0; index < program.blocks.size(); ++index) scheduler.run(index, demand.by_block[index]);
}

void schedule(Program& program) {
  for (Block& block : program.blocks) block.unscheduled = std::move(block.instructions);
  reschedule(program, 0);
}

}  // namespace fossilstat::builtin::backend
