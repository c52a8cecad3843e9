#include "compiler/builtin/backend/occupancy.h"
#include "compiler/builtin/backend/placer.h"
#include "compiler/builtin/backend/spill.h"
#include "core/error.h"

// Each temp keeps one register for its whole life. Temps are merged into bundles, and the bundles are placed from the
// widest down, each in the lowest registers that are free whenever it is live. If that costs a wave, other orders, less
// merging and looser schedules are tried; if the file overflows, more is spilled.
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
      Instruction& twin = builder.append(program.clone(instruction));  // the unscheduled order keeps the original
      twin.defs[0] = *twin.tied_operand() = both;
      if (!fits) builder.emit(Pseudo::ExtractVector, {result}, {both, mir::constant(0)});
    });
}

struct Assignment {
  std::vector<Reg> registers;  // by temp
  Demand used = {Placer::overflow + 1, Placer::overflow + 1};
  bool costs_a_wave = false;  // beyond those that the live values cost
};

// Tries ever less attractive ways, and for each file stops at the first that meets the goal, or else keeps the best.
Assignment find_assignment(Program& program) {
  separate_tied_operands(program);
  const LiveRanges ranges(program, Liveness(program));
  const Demand limits = register_limits(program);
  const int aside = program.usage.reduction_vgprs + program.usage.spill_vgprs;
  const int free_of_cost =
      static_cast<int>(vgprs_at_same_occupancy(program.info, ranges.peak(program).vgprs + aside)) - aside;
  Demand goal = {limits.sgprs, std::min(limits.vgprs, free_of_cost)};
  constexpr int attempts = 3;
  Assignment best{std::vector<Reg>(program.temp_count())};
  const auto is_met = [&](bool vector_file) { return best.used.in(vector_file) <= goal.in(vector_file); };
  // More VGPRs are no worse until they cost a wave.
  const auto cost = [&](bool vector_file, int used) {
    return !vector_file || used + aside > static_cast<int>(allocatable_vgprs) || program.usage.vgpr_limit != 0
               ? used
               : static_cast<int>(vgprs_at_same_occupancy(program.info, used + aside)) - aside;
  };
  for (const Coalescing level :
       {Coalescing::Accumulators, Coalescing::Copies, Coalescing::ShortParts, Coalescing::Ties}) {
    // Giving up on tuples costs too many copies, unless spilling is the other choice.
    if (level == Coalescing::ShortParts) goal = limits;
    if (is_met(false) && is_met(true)) break;
    Bundles bundles(program, ranges, level);
    for (const bool vector_file : {false, true}) {
      if (is_met(vector_file)) continue;
      Placer placer(bundles.all(), vector_file, ranges.position_count());
      for (int attempt = 0; attempt < attempts && !is_met(vector_file); ++attempt) {
        const int used = placer.run(goal.in(vector_file));
        if (cost(vector_file, used) >= cost(vector_file, best.used.in(vector_file))) continue;
        best.used.in(vector_file) = used;
        for (uint32_t temp = 1; temp < program.temp_count(); ++temp)
          if (program.classes[temp].is_vector == vector_file) best.registers[temp] = bundles.register_of(temp);
      }
    }
  }
  best.costs_a_wave = best.used.vgprs > free_of_cost;
  return best;
}

// The scheduler may have filled the file so well that the tuples do not fit. A looser schedule is better than a lost
// wave.
void try_looser_schedules(Program& program, Assignment& assignment) {
  if (program.blocks[0].unscheduled.empty()) return;
  std::vector<Block> first_schedule = program.blocks;
  for (const int spare_vgprs : {2, 5}) {
    reschedule(program, spare_vgprs);
    Assignment looser = find_assignment(program);
    if (looser.costs_a_wave || looser.used.sgprs > register_limits(program).sgprs) continue;
    assignment = std::move(looser);
    return;
  }
  program.blocks = std::move(first_schedule);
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
  if (program.usage.vgprs > launchable_vgprs(program.info))
    throw Unsupported("a shader that needs more VGPRs than spilling can free");
  program.form = mir::Form::Allocated;
}

}  // namespace

void allocate_registers(Program& program) {
  // Each round spills down to one eighth of the file less. After the last, a lowered limit gives way.
  constexpr int rounds = 7;
  for (int round = 1;; ++round) {
    Assignment assignment = find_assignment(program);
    if (round == 1 && assignment.costs_a_wave) try_looser_schedules(program, assignment);
    const Demand limits = register_limits(program);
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
