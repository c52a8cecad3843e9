#include "compiler/builtin/backend/occupancy.h"
#include "compiler/builtin/backend/placer.h"
#include "compiler/builtin/backend/spill.h"
#include "core/error.h"

// Gives each temp one register for its whole life. A copy between two temps that get the same one needs no instruction.
//
//   a = ...                       v0 = ...
//   b = ...                ->     v1 = ...
//   t = create_vector a, b        (t is v[0:1] already)
//   store t                       store v[0:1]
//
// It is aggressive coalescing (coalesce.cpp) and then first-fit colouring of the live ranges (placer.cpp). No range is
// ever split. Tuples need neighbouring registers, so the result may take more than are ever live at once. If that costs
// a wave, it tries other orders, less coalescing and looser schedules. If the file overflows, it spills more.
namespace fossilstat::builtin::backend {
namespace {

// Some encodings have one field for a source and the result. The copy goes again if `acc` dies here.
//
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
class AssignmentSearch {
 public:
  explicit AssignmentSearch(const Program& program)
      : program_(program), ranges_(program, Liveness(program)), best_{std::vector<Reg>(program.temp_count())} {}

  Assignment run() {
    const Demand limits = register_limits(program_);
    const int free_of_cost = vgprs_at_same_occupancy(program_, ranges_.peak(program_).vgprs);
    const Demand same_waves = {limits.sgprs, std::min(limits.vgprs, free_of_cost)};
    try_coalescing(Coalescing::Accumulators, same_waves);
    try_coalescing(Coalescing::Copies, same_waves);
    // Giving up on tuples costs too many copies, unless spilling is the other choice.
    try_coalescing(Coalescing::ShortParts, limits);
    try_coalescing(Coalescing::Ties, limits);
    best_.costs_a_wave = best_.used.vgprs > free_of_cost;
    return std::move(best_);
  }

 private:
  void try_coalescing(Coalescing level, Demand goal) {
    if (best_.used.fits_in(goal)) return;
    Bundles bundles(program_, ranges_, level);
    for (const bool vector_file : {false, true})
      if (best_.used.in(vector_file) > goal.in(vector_file)) try_orders(bundles, vector_file, goal.in(vector_file));
  }

  void try_orders(Bundles& bundles, bool vector_file, int goal) {
    constexpr int attempts = 3;
    int& fewest = best_.used.in(vector_file);
    Placer placer(program_.info.target, bundles.all(), vector_file, ranges_.position_count());
    for (int attempt = 0; attempt < attempts && fewest > goal; ++attempt) {
      const int used = placer.run(goal);
      if (cost(vector_file, used) >= cost(vector_file, fewest)) continue;
      fewest = used;
      for (uint32_t temp = 1; temp < program_.temp_count(); ++temp)
        if (program_.classes[temp].is_vector == vector_file) best_.registers[temp] = bundles.register_of(temp);
    }
  }

  // More VGPRs are no worse until they cost a wave.
  int cost(bool vector_file, int used) const {
    const bool overflows = used + program_.usage.vgprs_set_aside() > static_cast<int>(program_.info.target.vgprs);
    return !vector_file || overflows || program_.usage.vgpr_limit != 0 ? used : vgprs_at_same_occupancy(program_, used);
  }

  const Program& program_;
  const LiveRanges ranges_;
  Assignment best_;
};

Assignment find_assignment(Program& program) {
  separate_tied_operands(program);
  return AssignmentSearch(program).run();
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
  program.usage.vgprs = vgprs + program.usage.vgprs_set_aside();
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
    if (assignment.used.fits_in(limits) || round == rounds) {
      if (assignment.used.sgprs >= Placer::overflow || assignment.used.vgprs >= Placer::overflow)
        throw Unsupported("a shader that needs more registers than spilling can free");
      return apply_assignment(program, assignment);
    }
    for (const bool vector_file : {false, true})
      if (assignment.used.in(vector_file) > limits.in(vector_file))
        spill_file(program, vector_file, register_limits(program).in(vector_file) * (8 - round) / 8);
  }
}

}  // namespace fossilstat::builtin::backend
