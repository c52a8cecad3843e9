#include "compiler/builtin/backend/spill.h"

#include <boost/container/small_vector.hpp>
#include <map>
#include <numeric>
#include <optional>
#include <queue>
#include <utility>

#include "compiler/builtin/backend/occupancy.h"

// Moves temps out of a register file until the rest fit. SGPRs go to the lanes of a VGPR, and VGPRs to scratch memory.
// With room for two:
//
//   a = ...                 a1 = ...; spill a1
//   b = ...                 b = ...
//   c = ...          ->     c = ...
//   d = b + c               d = b + c
//   e = a + d               a2 = reload; e = a2 + d
//
// A linear scan chooses the temps. Wherever too many are live, it takes the one that lies idle longest for the stores
// and loads that it would cost. A temp that is made of constants is rematerialised, and needs no slot.
//
// A spilled temp lives in its slot: every definition stores it there. Within a block it also stays in a register while
// there is room, and the one that is read latest makes way, which is Belady's rule. So no value crosses a block's
// border under a new name, and nothing has to be repaired afterwards.
namespace fossilstat::builtin::backend {
namespace {

constexpr uint32_t never = UINT32_MAX;

bool is_made_of_constants(const Instruction& instruction) {
  return (instruction.pseudo == Pseudo::Copy || instruction.pseudo == Pseudo::CreateVector) &&
         std::ranges::all_of(instruction.operands,
                             [](const Operand& part) { return part.is_constant() || part.is_undefined(); });
}

class Spiller {
 public:
  Spiller(Program& program, LiveRanges ranges, bool vector_file, int limit)
      : program_(program),
        vector_file_(vector_file),
        limit_(limit),
        ranges_(std::move(ranges)),
        temps_(program.temp_count()),
        pressure_(ranges_.position_count() + 1) {}

  void run() {
    find_mentions();
    const std::vector<Span> spans = find_spans();
    choose(spans);
    measure_pressure(spans);
    assign_slots();
    uint32_t position = 0;
    for (Block& block : program_.blocks) rewrite(block, position);
  }

 private:
  struct Candidate {
    float traffic = 0;                    // how often it would be stored or loaded
    const Instruction* recipe = nullptr;  // makes it again, so that it needs no slot
    bool spilled = false;
    uint32_t slot = 0;
    boost::container::small_vector<uint32_t, 4> mentions;  // positions of its reads and writes
    Temp resident;                                         // what holds it now
  };

  // A time in which a temp is live.
  struct Span {
    uint32_t start, end, temp;
    uint32_t weighed_until = 0;
    float gain = 0;
  };

  // A spilled temp that is in a register for the time being.
  struct Resident {
    uint32_t temp;
    uint32_t next_mention = 0;  // as last looked up
  };

  bool in_file(const Operand& operand) const { return operand.is_temp() && operand.is_vgpr() == vector_file_; }
  bool is_spilled(const Operand& operand) const { return in_file(operand) && temps_[operand.id()].spilled; }
  int dwords(uint32_t temp) const { return program_.classes[temp].dwords; }

  // A loop is taken to run four times.
  void find_mentions() {
    uint32_t position = 0;
    for (const Block& block : program_.blocks) {
      const auto frequency = static_cast<float>(1U << 2 * std::min<unsigned>(block.loop_depth, 8));
      const auto mention = [&](const Operand& operand, uint32_t at) {
        if (!in_file(operand)) return;
        temps_[operand.id()].traffic += frequency;
        temps_[operand.id()].mentions.push_back(at);
      };
      position += 2;
      for (const Instruction* instruction : block.instructions) {
        for (const Operand& operand : instruction->operands) mention(operand, position);
        for (const Operand& def : instruction->defs) {
          if (!in_file(def)) continue;
          Candidate& candidate = temps_[def.id()];
          candidate.recipe = candidate.mentions.empty() && is_made_of_constants(*instruction) ? instruction : nullptr;
          mention(def, position + 1);
        }
        position += 2;
      }
    }
  }

  // How much spilling the temp gains around `position`, for what it costs. Nothing if it is needed right there.
  void weigh_gain(Span& span, uint32_t position) const {
    const Candidate& candidate = temps_[span.temp];
    const auto next = std::ranges::lower_bound(candidate.mentions, position);
    const uint32_t from = next == candidate.mentions.begin() ? ranges_.of(span.temp).front().start : next[-1];
    const uint32_t to = next == candidate.mentions.end() ? ranges_.of(span.temp).back().end : *next;
    span.weighed_until = std::min(span.end, std::max(to, position + 1));
    span.gain = static_cast<float>(to - from) / candidate.traffic * (candidate.recipe != nullptr ? 8.0F : 1.0F);
    if (to == position) span.gain = 0;
  }

  // Takes the span that gains most out of `live`, and drops those that are over.
  std::optional<Span> take_best(std::vector<Span>& live, uint32_t position) const {
    std::erase_if(live, [&](const Span& span) { return span.end <= position; });
    auto best = live.end();
    float best_gain = 0;
    for (auto span = live.begin(); span != live.end(); ++span) {
      if (span->weighed_until <= position) weigh_gain(*span, position);
      if (span->gain <= best_gain) continue;
      best = span;
      best_gain = span->gain;
    }
    if (best == live.end()) return std::nullopt;
    const Span taken = *best;
    live.erase(best);
    return taken;
  }

  // In order of their starts.
  std::vector<Span> find_spans() const {
    std::vector<Span> spans;
    for (uint32_t temp = 1; temp < temps_.size(); ++temp)
      if (program_.classes[temp].is_vector == vector_file_)
        for (const Segment& segment : ranges_.of(temp)) spans.push_back({segment.start, segment.end, temp});
    std::ranges::stable_sort(spans, {}, &Span::start);
    return spans;
  }

  // Sweeps over the positions with the temps that are live there and still in registers.
  void choose(const std::vector<Span>& spans) {
    std::vector<Span> live;
    std::vector<int> passing(pressure_.size());  // dwords of spilled temps that an instruction reads or writes
    std::vector<int> ending(pressure_.size());   // dwords of `live` whose spans end there
    int demand = 0;                              // of `live`
    auto next = spans.begin();
    for (uint32_t position = 0; position + 1 < pressure_.size(); ++position) {
      for (; next != spans.end() && next->start == position; ++next) {
        if (temps_[next->temp].spilled) continue;
        live.push_back(*next);
        demand += dwords(next->temp);
        ending[next->end] += dwords(next->temp);
      }
      demand -= ending[position];
      for (const int passing_here = passing[position]; demand + passing_here > limit_;) {
        const std::optional<Span> best = take_best(live, position);
        if (!best) break;
        mark_spilled(best->temp, passing);
        demand -= dwords(best->temp);
        ending[best->end] -= dwords(best->temp);
      }
    }
  }

  // It still needs registers at each instruction that reads or writes it, once however often that names it.
  void mark_spilled(uint32_t temp, std::vector<int>& passing) {
    temps_[temp].spilled = true;
    uint32_t previous = never;
    for (const uint32_t at : temps_[temp].mentions)
      if (std::exchange(previous, at) != at) passing[at] += dwords(temp);
  }

  void measure_pressure(const std::vector<Span>& spans) {
    for (const Span& span : spans) {
      if (temps_[span.temp].spilled) continue;
      pressure_[span.start] += dwords(span.temp);
      pressure_[span.end] -= dwords(span.temp);
    }
    std::partial_sum(pressure_.begin(), pressure_.end(), pressure_.begin());
  }

  // Temps of one size take turns in a slot.
  void assign_slots() {
    std::vector<uint32_t> order;
    for (uint32_t temp = 1; temp < temps_.size(); ++temp)
      if (temps_[temp].spilled && temps_[temp].recipe == nullptr) order.push_back(temp);
    std::ranges::stable_sort(order, {}, [&](uint32_t temp) { return ranges_.of(temp).front().start; });
    using Tenancy = std::pair<uint32_t, uint32_t>;  // its end, and the slot
    std::map<int, std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>>> by_size;
    mir::Usage& usage = program_.usage;
    uint32_t& slots = vector_file_ ? usage.vgpr_slots : usage.sgpr_slots;
    for (const uint32_t temp : order) {
      auto& tenancies = by_size[dwords(temp)];
      // A store comes after its instruction, and a load before, so the two ends do not meet.
      if (!tenancies.empty() && tenancies.top().first <= ranges_.of(temp).front().start) {
        temps_[temp].slot = tenancies.top().second;
        tenancies.pop();
      } else {
        temps_[temp].slot = std::exchange(slots, slots + dwords(temp));
      }
      tenancies.emplace(ranges_.of(temp).back().end, temps_[temp].slot);
    }
    usage.spill_vgprs = program_.info.target.waves_for(usage.sgpr_slots);  // a lane for each
  }

  uint32_t next_mention(uint32_t temp, uint32_t position) const {
    const auto next = std::ranges::lower_bound(temps_[temp].mentions, position);
    return next == temps_[temp].mentions.end() ? never : *next;
  }

  // The resident that this block reads last or not at all, or none if all of them are read at `position`.
  std::vector<Resident>::iterator find_read_latest(uint32_t position) {
    auto latest = residents_.end();
    uint32_t needed_at = position;
    for (auto resident = residents_.begin(); resident != residents_.end() && needed_at != never; ++resident) {
      if (resident->next_mention < position) resident->next_mention = next_mention(resident->temp, position);
      const uint32_t at = resident->next_mention;
      const uint32_t read_at = at % 2 == 0 && at < block_end_ ? at : never;  // odd positions are writes
      if (read_at <= needed_at) continue;
      latest = resident;
      needed_at = read_at;
    }
    return latest;
  }

  // Lets residents go until they fit at `position`, beside `reserved` dwords.
  void make_room(uint32_t position, int reserved) {
    while (pressure_[position] + reserved + resident_dwords_ > limit_) {
      const auto latest = find_read_latest(position);
      if (latest == residents_.end()) return;
      resident_dwords_ -= dwords(latest->temp);
      temps_[latest->temp].resident = {};
      residents_.erase(latest);
    }
  }

  void forget_residents() {
    for (const Resident& resident : residents_) temps_[resident.temp].resident = {};
    residents_.clear();
    resident_dwords_ = 0;
  }

  // Makes it a resident, under a new name.
  Temp settle(const Operand& operand) {
    if (!temps_[operand.id()].resident) {
      residents_.push_back({operand.id()});
      resident_dwords_ += dwords(operand.id());
    }
    return temps_[operand.id()].resident = program_.make_temp(operand.rc);
  }

  void reload(Builder& builder, Operand& operand) {
    const Candidate& candidate = temps_[operand.id()];
    if (!candidate.resident) {
      const Operand def = settle(operand);
      if (candidate.recipe != nullptr)
        builder.emit(candidate.recipe->pseudo, {&def, 1}, candidate.recipe->operands);
      else
        builder.emit(Pseudo::Reload, {def}, {mir::constant(candidate.slot)}).storage = mir::storage::spills;
    }
    operand = candidate.resident;
  }

  void store(Builder& builder, Operand& def) {
    const uint32_t slot = temps_[def.id()].slot;
    def = {settle(def), def.reg};
    builder.emit(Pseudo::Spill, {}, {def.temp(), mir::constant(slot)}).storage = mir::storage::spills;
    (vector_file_ ? program_.usage.spilled_vgprs : program_.usage.spilled_sgprs) += def.dwords();
  }

  void rewrite(Block& block, uint32_t& position) {
    position += 2;
    block_end_ = position + 2 * block.instructions.size();
    rewrite_block(program_, block, [&](Builder& builder, Instruction& instruction) {
      for (Operand& operand : instruction.operands)
        if (is_spilled(operand)) reload(builder, operand);
      make_room(position++, 0);
      int written = 0;
      for (const Operand& def : instruction.defs) written += is_spilled(def) ? def.dwords() : 0;
      make_room(position++, written);
      if (written != 0 && temps_[instruction.defs[0].id()].recipe == &instruction) return;
      builder.append(&instruction);
      for (Operand& def : instruction.defs)
        if (is_spilled(def)) store(builder, def);
      // A reload fills only the lanes that are active.
      if (vector_file_ && writes_exec(instruction)) forget_residents();
    });
    forget_residents();
  }

  Program& program_;
  const bool vector_file_;
  const int limit_;
  const LiveRanges ranges_;
  std::vector<Candidate> temps_;
  std::vector<int> pressure_;  // by position, of the temps that stay in registers
  std::vector<Resident> residents_;
  int resident_dwords_ = 0;
  uint32_t block_end_ = 0;
};

}  // namespace

Demand register_limits(const Program& program) {
  const mir::Usage& usage = program.usage;
  const auto lowered = [](int hardware, int option) { return option == 0 ? hardware : std::min(hardware, option); };
  return {lowered(program.info.target.sgprs, usage.sgpr_limit),
          lowered(launchable_vgprs(program.info), usage.vgpr_limit) - usage.vgprs_set_aside()};
}

void spill_file(Program& program, bool vector_file, int limit) {
  Spiller(program, LiveRanges(program, Liveness(program)), vector_file, limit).run();
}

void spill(Program& program) {
  // Exact liveness costs the live temps times the blocks, so a shader far beyond the files is judged by hulls.
  const int far_beyond = 2 * static_cast<int>(program.info.target.vgprs);
  constexpr size_t few_blocks = 32;
  Demand peak = program.blocks.size() > few_blocks ? LiveRanges::hulls(program).peak(program) : Demand();
  const bool is_exact = std::max(peak.sgprs, peak.vgprs) <= far_beyond;
  if (is_exact) peak = RegisterDemand(program, Liveness(program)).peak;
  program.usage.peak_sgprs = peak.sgprs;
  program.usage.peak_vgprs = peak.vgprs + program.usage.reduction_vgprs;
  // SGPRs first, as they spill into VGPRs. An eighth of the file is left for the gaps that tuples make.
  for (const bool vector_file : {false, true}) {
    const int limit = register_limits(program).in(vector_file);
    if (peak.in(vector_file) <= limit) continue;
    if (is_exact)
      spill_file(program, vector_file, limit - limit / 8);
    else
      Spiller(program, LiveRanges::hulls(program), vector_file, limit - limit / 8).run();
  }
}

}  // namespace fossilstat::builtin::backend
