#include "compiler/builtin/backend/statistics.h"

#include <libdeflate.h>

#include <algorithm>
#include <cmath>

#include "compiler/builtin/backend/occupancy.h"
#include "compiler/builtin/backend/timing.h"

namespace fossilstat::builtin::backend {
namespace {

struct InstructionCounts {
  uint64_t all = 0, copies = 0, branches = 0, valu = 0, salu = 0, vmem = 0, smem = 0, vmem_clauses = 0,
           smem_clauses = 0;

  void add(const Block& block) {
    std::vector<const Instruction*> run;  // the first of each clause among the unbroken memory instructions so far
    for (const Instruction* instruction : block.instructions) {
      const bool is_smem = instruction->is(Format::Smem);
      ++all;
      copies += instruction->resolves_copy;
      branches += instruction->has(isa::flag::jumps);
      valu += instruction->is_valu();
      salu += instruction->is_salu();
      vmem += instruction->is_vmem();
      smem += is_smem;
      const bool accesses_memory = (is_smem || instruction->is_vmem()) && !instruction->operands.empty();
      if (!accesses_memory || (!run.empty() && run[0]->is(Format::Smem) != is_smem)) run.clear();
      const auto joins = [&](const Instruction* first) { return belong_in_one_clause(*first, *instruction); };
      if (!accesses_memory || std::ranges::any_of(run, joins)) continue;
      run.push_back(instruction);
      ++(is_smem ? smem_clauses : vmem_clauses);
    }
  }
};

}  // namespace

std::vector<Statistic> count_statistics(const Program& program, const Binary& binary) {
  constexpr uint64_t sgprs_of_every_wave = 128;
  InstructionCounts counts;
  for (const Block& block : program.blocks) counts.add(block);
  const ShaderInfo& info = program.info;
  const mir::Usage& usage = program.usage;
  const unsigned waves = resident_waves(info, binary.vgpr_count);
  const Cycles cycles = estimate_cycles(program, waves);
  const size_t code_bytes = binary.code.size() * sizeof(uint32_t);
  const std::pair<const char*, uint64_t> values[] = {
      {"SGPRs", sgprs_of_every_wave},
      {"VGPRs", binary.vgpr_count},
      {"Spilled SGPRs", usage.spilled_sgprs},
      {"Spilled VGPRs", usage.spilled_vgprs},
      {"Code size", code_bytes},
      {"LDS size", allocated_lds(info)},
      {"Scratch size", round_up(binary.scratch_bytes_per_lane * info.target.wave_size, 1024)},
      {"Subgroups per SIMD", waves * info.target.wave_size / 32},
      {"Combined inputs", info.input_count},
      {"Combined outputs", info.output_count},
      {"Hash", libdeflate_crc32(0, binary.code.data(), code_bytes)},
      {"Instructions", counts.all},
      {"Copies", counts.copies},
      {"Branches", counts.branches},
      {"Latency", std::llround(cycles.latency)},
      {"Inverse Throughput", std::llround(cycles.inverse_throughput)},
      {"VMEM Clause", counts.vmem_clauses},
      {"SMEM Clause", counts.smem_clauses},
      {"Pre-Sched SGPRs", usage.peak_sgprs},
      {"Pre-Sched VGPRs", usage.peak_vgprs},
      {"VALU", counts.valu},
      {"SALU", counts.salu},
      {"VMEM", counts.vmem},
      {"SMEM", counts.smem},
  };
  std::vector<Statistic> statistics;
  statistics.reserve(std::size(values));
  for (const auto& [name, value] : values) statistics.push_back({name, value});
  return statistics;
}

}  // namespace fossilstat::builtin::backend
