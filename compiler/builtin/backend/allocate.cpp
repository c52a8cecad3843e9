#include <bitset>

#include "compiler/builtin/backend/coalesce.h"
#include "compiler/builtin/backend/occupancy.h"
#include "compiler/builtin/backend/spill.h"
#include "core/error.h"

// Each temp keeps one register for its whole life. Temps are merged into bundles, and the bundles are placed from the
// widest down, each in the lowest registers that are free whenever it is live. If that costs a wave, other orders and
// less merging are tried; if the file overflows, more is spilled.
namespace fossilstat::builtin::backend {
namespace {

//   d = op a, b, acc   ->   d = acc; d = op a, b, d
void separate_tied_operands(Program& program) {
  for (Block& block : program.blocks)
    rewrite_block(program, block, [&](Builder& builder, Instruction& instruction) {
      Operand* tied = instruction.tied_operand();
      if (tied == nullptr || *tied == instruction.defs[0]) {
        builder.append(&instruction);
        return;
      }
      const Operand result = instruction.defs[0];
      const bool fits = tied->dwords() == result.dwords();
      const Operand both = fits ? result : builder.temp(tied->rc);
      builder.emit(Pseudo::Copy, {both}, {*tied});
      instruction.defs[0] = *tied = both;
      builder.append(&instruction);
      if (!fits) builder.emit(Pseudo::ExtractVector, {result}, {both, mir::constant(0)});
    });
}

enum class Order : uint8_t { EarliestFirst, LongestFirst, LargestFirst };

// Places the bundles of one register file.
class Placer {
 public:
  static constexpr int overflow = 1000;

  Placer(std::vector<Bundle>& bundles, bool vector_file, uint32_t position_count)
      : vector_file_(vector_file), taken_(position_count) {
    for (Bundle& bundle : bundles) {
      if (bundle.columns.empty() || bundle.is_vector != vector_file) continue;
      if (bundle.is_argument) {
        take(bundle, bundle.reg.index());
        continue;
      }
      Entry& entry = entries_.emplace_back(Entry{&bundle, UINT32_MAX, 0});
      bundle.reg = isa::no_reg;
      for (const Bundle::Column& column : bundle.columns) {
        entry.start = std::min(entry.start, column.front().start);
        for (const Bundle::Stay& stay : column) entry.area += stay.end - stay.start;
      }
    }
  }

  // Returns how many registers it took, leaving out VCC and the arguments.
  int run(Order order) {
    if (!vector_file_) fill_vcc();
    std::ranges::stable_sort(entries_, {}, [&](const Entry& entry) {
      const int64_t width = static_cast<int64_t>(entry.bundle->columns.size()), area = entry.area;
      return std::tuple(!entry.bundle->hint.present(), order == Order::LargestFirst ? 0 : -width,
                        order == Order::EarliestFirst ? int64_t{entry.start} : -area);
    });
    int used = 0;
    for (const Entry& entry : entries_) {
      Bundle& bundle = *entry.bundle;
      if (bundle.reg.present()) continue;
      const Registers blocked = blocked_starts(bundle);
      const unsigned end = (vector_file_ ? allocatable_vgprs : allocatable_sgprs) - bundle.columns.size();
      unsigned first = bundle.hint.present() ? bundle.hint.index() : 0;
      if (first > end || first % bundle.alignment != 0 || blocked[first]) first = 0;
      while (first <= end && blocked[first]) first += bundle.alignment;
      if (first > end) return overflow;
      take(bundle, first);
      used = std::max<int>(used, first + bundle.columns.size());
    }
    return used;
  }

 private:
  using Registers = std::bitset<allocatable_vgprs>;
  struct Entry {
    Bundle* bundle;
    uint32_t start, area;
  };

  Registers blocked_starts(const Bundle& bundle) const {
    Registers blocked;
    for (size_t offset = 0; offset < bundle.columns.size(); ++offset) {
      Registers busy;
      for (const Bundle::Stay& stay : bundle.columns[offset])
        for (uint32_t position = stay.start; position < stay.end; ++position) busy |= taken_[position];
      blocked |= busy >> offset;
    }
    return blocked;
  }

  void take(Bundle& bundle, unsigned first) {
    bundle.reg = vector_file_ ? isa::vgpr(first) : isa::sgpr(first);
    for (size_t offset = 0; offset < bundle.columns.size(); ++offset)
      for (const Bundle::Stay& stay : bundle.columns[offset])
        for (uint32_t position = stay.start; position < stay.end; ++position) taken_[position][first + offset] = true;
  }

  // The shortest first, so that as many as can be get their turn.
  void fill_vcc() {
    std::ranges::stable_sort(entries_, {}, &Entry::area);
    for (const Entry& entry : entries_)
      if (entry.bundle->likes_vcc && entry.bundle->columns.size() == 2 && !blocked_starts(*entry.bundle)[isa::vcc.code])
        take(*entry.bundle, isa::vcc.code);
  }

  bool vector_file_;
  std::vector<Registers> taken_;  // by position
  std::vector<Entry> entries_;
};

struct Assignment {
  std::vector<Reg> registers;  // by temp
  Demand used = {Placer::overflow + 1, Placer::overflow + 1};
};

// Tries ever less attractive ways, and for each file stops at the first that meets `goal`, or else keeps the best.
Assignment find_assignment(const Program& program, const LiveRanges& ranges, Demand goal) {
  Assignment best{std::vector<Reg>(program.temp_count())};
  const auto is_met = [&](bool vector_file) { return best.used.in(vector_file) <= goal.in(vector_file); };
  // More VGPRs are no worse until they cost a wave.
  const auto cost = [&](bool vector_file, int used) {
    const int aside = program.usage.reduction_vgprs + program.usage.spill_vgprs;
    return !vector_file || used + aside > static_cast<int>(allocatable_vgprs) || program.usage.vgpr_limit != 0
               ? used
               : static_cast<int>(vgprs_at_same_occupancy(program.info, used + aside)) - aside;
  };
  for (const Coalescing level : {Coalescing::Accumulators, Coalescing::Copies, Coalescing::Ties}) {
    // Giving up on tuples costs too many copies, unless spilling is the other choice.
    const Demand limits = register_limits(program);
    if (level == Coalescing::Ties) goal = limits;
    if (is_met(false) && is_met(true)) break;
    Bundles bundles(program, ranges, level);
    for (const bool vector_file : {false, true})
      for (const Order order : {Order::EarliestFirst, Order::LongestFirst, Order::LargestFirst}) {
        if (is_met(vector_file)) break;
        const int used = Placer(bundles.all(), vector_file, ranges.position_count()).run(order);
        if (cost(vector_file, used) >= cost(vector_file, best.used.in(vector_file))) continue;
        best.used.in(vector_file) = used;
        for (uint32_t temp = 1; temp < program.temp_count(); ++temp)
          if (program.classes[temp].is_vector == vector_file) best.registers[temp] = bundles.register_of(temp);
      }
  }
  return best;
}

void apply_assignment(Program& program, const Assignment& assignment) {
  unsigned vgprs = program.info.arguments.vgpr_count;
  for (const Block& block : program.blocks)
    for (Instruction* instruction : block.instructions)
      for (const auto list : {instruction->defs, instruction->operands})
        for (Operand& operand : list) {
          if (!operand.is_temp()) continue;
          operand.reg = assignment.registers[operand.id()];
          if (operand.is_vgpr()) vgprs = std::max(vgprs, operand.reg.index() + operand.dwords());
        }
  program.usage.vgprs = vgprs + program.usage.reduction_vgprs + program.usage.spill_vgprs;
  if (program.usage.vgprs > allocatable_vgprs)
    throw Unsupported("a shader that needs more VGPRs than spilling can free");
  program.form = mir::Form::Allocated;
}

}  // namespace

void allocate_registers(Program& program) {
  // Each round spills down to one eighth of the file less. After the last, a lowered limit gives way.
  constexpr int rounds = 7;
  for (int round = 1;; ++round) {
    separate_tied_operands(program);
    const Liveness liveness(program);
    const Demand limits = register_limits(program);
    const int aside = program.usage.reduction_vgprs + program.usage.spill_vgprs;
    const int live = peak_demand(register_demand(program, liveness)).vgprs + aside;
    const int free_of_cost = static_cast<int>(vgprs_at_same_occupancy(program.info, live)) - aside;
    const Assignment assignment =
        find_assignment(program, LiveRanges(program, liveness), {limits.sgprs, std::min(limits.vgprs, free_of_cost)});
    const auto fits = [&](bool vector_file) { return assignment.used.in(vector_file) <= limits.in(vector_file); };
    if ((fits(false) && fits(true)) || round == rounds) {
      if (assignment.used.sgprs >= Placer::overflow || assignment.used.vgprs >= Placer::overflow)
        throw Unsupported("a shader that needs more registers than spilling can free");
      return apply_assignment(program, assignment);
    }
    for (const bool vector_file : {false, true})
      if (!fits(vector_file))
        spill_file(program, vector_file, register_limits(program).in(vector_file) * (8 - round) / 8);
  }
}

}  // namespace fossilstat::builtin::backend
