#include "compiler/builtin/backend/dependences.h"
#include "compiler/builtin/backend/occupancy.h"
#include "compiler/builtin/backend/spill.h"
#include "compiler/builtin/backend/timing.h"

// A list scheduler over a window of each block. It issues what would stall least: first loads and what feeds them,
// then the longest chain. An instruction may overtake others only if they could all still follow, in their old order,
// within the register budget. The budget is what costs no wave, so scheduling neither lowers occupancy nor makes
// spills.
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
      for (; window_end_ < std::min<size_t>(items_.size(), head_ + window_size); ++window_end_)
        if (items_[window_end_].blockers == 0) make_ready(window_end_);
      slot = issue(choose());
    }
    for (const uint32_t temp : liveness_.live_out(index)) reads_left_[temp] = 0;
  }

 private:
  struct Item {
    Instruction* instruction;
    Timing timing;
    uint32_t blockers = 0;
    int ready_at = 0;
    uint32_t scalar_batch = 0;  // the latest that it reads from
    int height = 0;             // cycles from here to the end of the block
    uint8_t fed_dwords = 0;     // of the vector load that it feeds
    bool feeds_load = false;    // or is one
    bool feeds_phi = false;
    bool stays = false;  // overtakes nothing
    bool is_alias = false;
    bool is_issued = false;
  };
  // What an instruction that has not been issued asks of those that overtake it.
  struct Claim {
    Demand demand;        // at least what is live around it, if those before it go first
    int load_dwords = 0;  // of its result, if it is a vector load
  };
  static constexpr int no_demand = -(1 << 28);

  void prepare(const std::vector<Instruction*>& instructions, std::span<const Demand> demand) {
    items_.assign(instructions.size(), {});
    claims_.resize(instructions.size());
    head_ = window_end_ = 0;
    previous_ = nullptr;
    for (size_t i = instructions.size(); i-- > 0;) {
      Item& item = items_[i];
      Instruction& instruction = *(item.instruction = instructions[i]);
      item.timing = instruction.is_pseudo() ? pseudo_timing(instruction) : timing_of(instruction);
      item.feeds_load = item.timing.counter != Counter::None && !instruction.defs.empty();
      claims_[i] = {demand[i], item.timing.counter == Counter::VectorLoads ? int(instruction.defs[0].dwords()) : 0};
      item.height = item.timing.latency;
      for (const Dependences::Edge& edge : dependences_.from(i)) {
        Item& next = items_[edge.to];
        ++next.blockers;
        item.height = std::max(item.height, next.height + (edge.carries_value ? item.timing.latency : 0));
        item.feeds_load |= next.feeds_load;
        item.fed_dwords = std::max<int>({item.fed_dwords, next.fed_dwords, claims_[edge.to].load_dwords});
        item.feeds_phi |= edge.carries_value && writes_variable(*next.instruction);
      }
      // A load writes the parts that nothing reads as well, so their registers stay taken until it is done.
      const bool splits = instruction.pseudo == Pseudo::SplitVector;
      item.is_alias = splits && std::ranges::none_of(instruction.defs,
                                                     [&](const Operand& part) { return reads_left_[part.id()] == 0; });
      const bool is_idle_copy = instruction.is_copy() && !splits && !item.feeds_load && item.timing.unit == Unit::None;
      item.stays = instruction.is(Format::Sopp) || is_idle_copy || writes_variable(instruction);
      for (const Operand& operand : instruction.operands) {
        if (!operand.is_temp()) continue;
        ++reads_left_[operand.id()];
        item.ready_at = std::max(item.ready_at, arrivals_[operand.id()]);
      }
    }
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

  // Scalar loads return in any order, so whatever reads one waits for its whole batch.
  int start_of(const Item& item) const {
    return std::max({now_, item.ready_at, item.timing.complex_cycles != 0 ? complex_free_at_ : 0,
                     item.scalar_batch == scalar_batch_ ? scalar_batch_end_ : 0});
  }

  bool reads_last(const Item& item) const {
    return std::ranges::all_of(item.instruction->operands, [&](const Operand& source) {
      return !source.is_temp() || !source.is_vgpr() || reads_left_[source.id()] == 1;
    });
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
    const int lead = item.timing.counter == Counter::None ? 32 : 0;
    const int urgency = item.height + (extends_clause ? 1 << 30 : item.feeds_load ? (1 << 29) + lead : 0);
    return (int64_t{start_of(item)} << 32) - urgency;
  }

  uint32_t choose() const {
    const Item& first = items_[head_];
    // These two free the registers that the arguments came in.
    const Instruction& instruction = *first.instruction;
    if (instruction.pseudo == Pseudo::Start || (instruction.is_copy() && instruction.defs[0].reg == isa::m0))
      return head_;
    uint32_t best = head_, passed = head_;
    int64_t best_rank = rank(first);
    Claim overtaken{live_};
    for (const uint32_t index : ready_) {
      const Item& item = items_[index];
      const int64_t item_rank = rank(item);
      if (item_rank >= best_rank) continue;
      const Demand change = growth(*item.instruction);
      // A phi's next value, made while the old one is still needed, could not share its register.
      if (item.feeds_phi && !item.feeds_load && (change.vgprs > 0 || change.sgprs > 0 || !reads_last(item))) continue;
      if (!fits(index, change, overtaken)) continue;
      for (; passed < index && (change.vgprs > 0 || change.sgprs > 0); ++passed) {
        overtaken.demand.raise_to(claims_[passed].demand);
        overtaken.load_dwords += claims_[passed].load_dwords;
      }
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

    const int done_at = item.timing.unit == Unit::None ? item.ready_at : advance_clock(item);
    for (const Operand& def : item.instruction->defs)
      if (def.is_temp()) arrivals_[def.id()] = done_at;
    for (const Dependences::Edge& edge : dependences_.from(index)) {
      Item& next = items_[edge.to];
      if (--next.blockers == 0 && edge.to < window_end_) make_ready(edge.to);
      if (!edge.carries_value) continue;
      next.ready_at = std::max(next.ready_at, done_at);
      next.scalar_batch = std::max(next.scalar_batch, item.scalar_batch);
    }
    return item.instruction;
  }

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

  // Returns when the result is there.
  int advance_clock(Item& item) {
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
    previous_ = &item;
    return last_start + timing.latency;
  }

  Program& program_;
  const Liveness& liveness_;
  const Demand budget_;
  Dependences dependences_;
  std::vector<uint32_t> reads_left_;  // by temp; being live out of the block counts as one
  std::vector<int> arrivals_;         // by temp. The clock runs on from block to block
  std::vector<Item> items_;
  std::vector<Claim> claims_;
  std::vector<uint32_t> ready_;  // the items of the window that wait for no other and may overtake, in order
  uint32_t head_ = 0, window_end_ = 0;
  Demand live_;
  int now_ = 0, complex_free_at_ = 0, scalar_batch_end_ = 0;
  uint32_t scalar_batch_ = 1;
  const Item* previous_ = nullptr;
};

}  // namespace

void reschedule(Program& program, int spare_vgprs) {
  for (Block& block : program.blocks) block.instructions = block.unscheduled;
  const Liveness liveness(program);
  const RegisterDemand demand(program, liveness);
  const Demand limits = register_limits(program);
  const int aside = program.usage.reduction_vgprs + program.usage.spill_vgprs;
  const int vgprs =
      std::min<int>(limits.vgprs, vgprs_at_same_occupancy(program.info, demand.peak.vgprs + aside) - aside);
  // The allocator needs some slack to align tuples of SGPRs.
  Scheduler scheduler(program, liveness, {limits.sgprs - limits.sgprs / 6, vgprs - spare_vgprs});
  for (BlockId index = 0; index < program.blocks.size(); ++index) scheduler.run(index, demand.by_block[index]);
}

void schedule(Program& program) {
  for (Block& block : program.blocks) block.unscheduled = std::move(block.instructions);
  reschedule(program, 0);
}

}  // namespace fossilstat::builtin::backend
