#include "compiler/builtin/backend/dependences.h"
#include "compiler/builtin/backend/occupancy.h"
#include "compiler/builtin/backend/spill.h"
#include "compiler/builtin/backend/timing.h"

// A list scheduler over a window of each block. It issues what would stall least, loads and what feeds them first.
// An instruction may overtake others only if they could all still follow, in their old order, within the register
// budget. The budget is what costs no wave, so scheduling neither lowers occupancy nor makes spills.
namespace fossilstat::builtin::backend {
namespace {

constexpr size_t window_size = 192;

class Scheduler {
 public:
  Scheduler(Program& program, const Liveness& liveness, Demand budget)
      : program_(program),
        liveness_(liveness),
        budget_(budget),
        dependences_(program),
        reads_left_(program.temp_count()) {}

  void run(BlockId index, const std::vector<Demand>& demand) {
    auto& instructions = program_.blocks[index].instructions;
    if (instructions.size() < 3) return;
    live_ = {};
    for (const uint32_t temp : liveness_.live_in[index]) live_.add(program_.classes[temp]);
    for (const uint32_t temp : liveness_.live_out[index]) ++reads_left_[temp];
    prepare(instructions);
    size_t admitted = 0;
    for (Instruction*& slot : instructions) {
      for (; admitted < items_.size() && window_.size() < window_size; ++admitted)
        window_.push_back({&items_[admitted], demand[admitted]});
      slot = issue(choose());
    }
    for (const uint32_t temp : liveness_.live_out[index]) reads_left_[temp] = 0;
  }

 private:
  struct Item {
    Instruction* instruction;
    Timing timing;
    uint32_t blockers = 0;
    int ready_at = 0;
    int height = 0;           // cycles from here to the end of the block
    bool feeds_load = false;  // or is one
    bool feeds_phi = false;
    bool stays = false;  // overtakes nothing
    bool is_alias = false;
  };
  struct Waiting {
    Item* item;
    Demand demand;  // at least what is live around it, if those before it in the window go first
  };

  static Timing pseudo_timing(const Instruction& instruction) {
    const bool is_vector = !instruction.defs.empty() && instruction.defs[0].is_vgpr();
    if (instruction.pseudo == Pseudo::Reload && is_vector) return {320, Unit::Vmem, 1, 0, Counter::VectorLoads, true};
    // Most copies within a file are merged away.
    const auto is_free = [&](const Operand& source) {
      return source.is_undefined() || (source.is_temp() && source.is_vgpr() == is_vector);
    };
    if (instruction.is_copy() && std::ranges::all_of(instruction.operands, is_free)) return {};
    return {is_vector ? 5 : 2, is_vector ? Unit::Valu : Unit::Scalar, 1, 0, Counter::None, is_vector};
  }

  void prepare(const std::vector<Instruction*>& instructions) {
    dependences_.analyse(instructions);
    items_.assign(instructions.size(), {});
    now_ = complex_free_at_ = 0;
    previous_ = nullptr;
    for (size_t i = instructions.size(); i-- > 0;) {
      Item& item = items_[i];
      Instruction& instruction = *(item.instruction = instructions[i]);
      item.is_alias = instruction.pseudo == Pseudo::SplitVector || instruction.pseudo == Pseudo::ExtractVector;
      if (!item.is_alias) item.timing = instruction.is_pseudo() ? pseudo_timing(instruction) : timing_of(instruction);
      item.feeds_load = item.timing.counter != Counter::None && !instruction.defs.empty();
      item.height = item.timing.latency;
      for (const Dependences::Edge& edge : dependences_.from(i)) {
        Item& next = items_[edge.to];
        ++next.blockers;
        item.height = std::max(item.height, next.height + (edge.carries_value ? item.timing.latency : 0));
        item.feeds_load |= next.feeds_load;
        item.feeds_phi |= edge.carries_value && writes_variable(*next.instruction);
      }
      const bool is_idle_copy =
          instruction.is_copy() && !item.is_alias && !item.feeds_load && item.timing.unit == Unit::None;
      item.stays = instruction.is(Format::Sopp) || is_idle_copy || writes_variable(instruction);
      for (const Operand& operand : instruction.operands)
        if (operand.is_temp()) ++reads_left_[operand.id()];
    }
  }

  bool writes_variable(const Instruction& instruction) const {
    return instruction.pseudo == Pseudo::Copy && instruction.defs[0].is_temp() &&
           liveness_.is_variable[instruction.defs[0].id()];
  }

  // How much more is live after the instruction than before, if it issues now. Variables are never seen to die.
  Demand growth(const Instruction& instruction) const {
    Demand change;
    for (const Operand& def : instruction.defs)
      if (def.is_temp() && reads_left_[def.id()] != 0) change.add(def.rc);
    const auto sources = instruction.operands;
    for (auto source = sources.begin(); source != sources.end(); ++source)
      if (source->is_temp() && reads_left_[source->id()] <= sources.size() && !liveness_.is_variable[source->id()] &&
          std::count(source, sources.end(), *source) == reads_left_[source->id()])
        change.remove(source->rc);
    return change;
  }

  int start_of(const Item& item) const {
    return std::max({now_, item.ready_at, item.timing.complex_cycles != 0 ? complex_free_at_ : 0});
  }

  bool may_overtake(const Item& item, Demand overtaken) const {
    const Demand change = growth(*item.instruction);
    // A phi's next value, made while the old one is still needed, could not share its register.
    if (item.feeds_phi && !item.feeds_load && (change.vgprs > 0 || change.sgprs > 0 || !reads_last(item))) return false;
    // Arithmetic leaves room for loads, which gain far more by it.
    const int reserve = item.feeds_load ? 0 : 4;
    return (change.vgprs <= 0 || overtaken.vgprs + change.vgprs + reserve <= budget_.vgprs) &&
           (change.sgprs <= 0 || overtaken.sgprs + change.sgprs + reserve <= budget_.sgprs);
  }

  bool reads_last(const Item& item) const {
    return std::ranges::all_of(item.instruction->operands, [&](const Operand& source) {
      return !source.is_temp() || !source.is_vgpr() || reads_left_[source.id()] == 1;
    });
  }

  // Lower is better.
  int64_t rank(const Item& item) const {
    const bool extends_clause = previous_ != nullptr && item.timing.counter == previous_->timing.counter &&
                                item.timing.counter != Counter::None &&
                                belong_in_one_clause(*previous_->instruction, *item.instruction);
    const int urgency = extends_clause ? 1 << 24 : item.feeds_load ? item.height : 0;
    return (int64_t{start_of(item)} << 32) - urgency;
  }

  size_t choose() const {
    if (window_[0].item->instruction->pseudo == Pseudo::Start || window_[0].item->is_alias) return 0;
    size_t best = 0;
    int64_t best_rank = rank(*window_[0].item);
    Demand overtaken = live_;
    for (size_t i = 1; i < window_.size(); ++i) {
      overtaken.raise_to(window_[i - 1].demand);
      const Item& item = *window_[i].item;
      if (item.blockers != 0 || item.stays) continue;
      const int64_t item_rank = item.is_alias ? INT64_MIN : rank(item);
      if (item_rank >= best_rank || !may_overtake(item, overtaken)) continue;
      best = i;
      best_rank = item_rank;
    }
    return best;
  }

  Instruction* issue(size_t chosen) {
    Item& item = *window_[chosen].item;
    const Demand change = growth(*item.instruction);
    const auto grow = [&](Demand& demand) { demand = {demand.sgprs + change.sgprs, demand.vgprs + change.vgprs}; };
    for (size_t i = 0; i < chosen; ++i) grow(window_[i].demand);
    // The demand of the first in line is exact, and includes the deaths that `growth` does not see.
    grow(live_);
    if (chosen == 0)
      live_ = {std::min(live_.sgprs, window_[0].demand.sgprs), std::min(live_.vgprs, window_[0].demand.vgprs)};
    window_.erase(window_.begin() + chosen);
    for (const Operand& operand : item.instruction->operands)
      if (operand.is_temp()) --reads_left_[operand.id()];

    int done_at = item.ready_at;
    if (item.timing.unit != Unit::None) {
      const int halves = item.timing.is_vector ? 2 : 1,
                step = std::max(item.timing.unit_cycles, item.timing.complex_cycles);
      const int last_start = start_of(item) + (halves - 1) * step;
      now_ = last_start + item.timing.unit_cycles;
      if (item.timing.complex_cycles != 0) complex_free_at_ = last_start + item.timing.complex_cycles;
      done_at = last_start + item.timing.latency;
      previous_ = &item;
    }
    for (const Dependences::Edge& edge : dependences_.from(&item - items_.data())) {
      Item& next = items_[edge.to];
      --next.blockers;
      if (edge.carries_value) next.ready_at = std::max(next.ready_at, done_at);
    }
    return item.instruction;
  }

  Program& program_;
  const Liveness& liveness_;
  const Demand budget_;
  Dependences dependences_;
  std::vector<uint32_t> reads_left_;  // by temp; being live out of the block counts as one
  std::vector<Item> items_;
  std::vector<Waiting> window_;
  Demand live_;
  int now_ = 0, complex_free_at_ = 0;
  const Item* previous_ = nullptr;
};

}  // namespace

void schedule(Program& program) {
  const Liveness liveness(program);
  const auto demand = register_demand(program, liveness);
  const Demand limits = register_limits(program);
  const int aside = program.usage.reduction_vgprs + program.usage.spill_vgprs;
  const int vgprs =
      std::min<int>(limits.vgprs, vgprs_at_same_occupancy(program.info, peak_demand(demand).vgprs + aside) - aside);
  // The allocator needs some slack to fit tuples.
  Scheduler scheduler(program, liveness, {limits.sgprs - limits.sgprs / 6, vgprs - vgprs / 12});
  for (BlockId index = 0; index < program.blocks.size(); ++index) scheduler.run(index, demand[index]);
}

}  // namespace fossilstat::builtin::backend
