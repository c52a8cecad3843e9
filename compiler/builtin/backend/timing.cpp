#include "compiler/builtin/backend/timing.h"

#include <algorithm>
#include <cmath>

namespace fossilstat::builtin::backend {
namespace {

// Cycles at which things are done, counted from the start of the block.
struct Clocks {
  std::array<int, 512> registers{};
  std::array<int, unit_count> units{};
  std::array<std::vector<int>, counter_count> outstanding;  // oldest first
};

// How many operations of each counter may be outstanding when the instruction issues.
std::array<size_t, counter_count> allowed_outstanding(const Instruction& instruction, Counter own) {
  if (instruction.op == Op::s_endpgm) return {};
  if (instruction.op == Op::s_waitcnt_vscnt) return {0, 0, 0, static_cast<size_t>(instruction.mods.offset)};
  const auto counts =
      instruction.op == Op::s_waitcnt ? isa::WaitCounts::unpack(instruction.mods.offset) : isa::WaitCounts();
  std::array<size_t, counter_count> allowed = {counts.vm, counts.exp, counts.lgkm, 63};
  if (own != Counter::None) --allowed[static_cast<unsigned>(own)];  // a full counter stalls
  return allowed;
}

class BlockSimulator {
 public:
  explicit BlockSimulator(bool issues_twice) : issues_twice_(issues_twice) {}

  int now = 0;
  std::array<int, unit_count> busy{};

  void join(const Clocks& before) {
    const auto later = [](int a, int b) { return std::max(a, b); };
    std::ranges::transform(clocks_.registers, before.registers, clocks_.registers.begin(), later);
    std::ranges::transform(clocks_.units, before.units, clocks_.units.begin(), later);
    for (unsigned counter = 0; counter < counter_count; ++counter) {
      std::vector<int> longer = before.outstanding[counter];
      std::vector<int>& queue = clocks_.outstanding[counter];
      if (queue.size() < longer.size()) queue.swap(longer);
      std::transform(longer.rbegin(), longer.rend(), queue.rbegin(), queue.rbegin(), later);
    }
  }

  void issue(const Instruction& instruction) {
    const Timing timing = timing_of(instruction);
    wait_for_inputs(instruction, timing);
    for (int half = timing.is_vector && issues_twice_ ? 2 : 1; half > 0; --half) {
      if (timing.unit != Unit::None) now = std::max(now, free_at(timing.unit));
      if (timing.complex_cycles != 0) now = std::max(now, free_at(Unit::Complex));
      if (timing.unit != Unit::None) occupy(timing.unit, timing.unit_cycles);
      if (timing.complex_cycles != 0) occupy(Unit::Complex, timing.complex_cycles);
      ++now;
    }
    if (timing.counter != Counter::None)
      clocks_.outstanding[static_cast<unsigned>(timing.counter)].push_back(now + timing.latency);
    for (const Operand& def : instruction.defs)
      for (int& ready : registers_of(def)) ready = std::max(ready, now - 1 + timing.latency);
  }

  // What is still under way, counted from the end of the block.
  Clocks finish() {
    Clocks rest = std::move(clocks_);
    for (int& cycle : rest.registers) cycle -= now;
    for (int& cycle : rest.units) cycle -= now;
    for (auto& queue : rest.outstanding)
      for (int& cycle : queue) cycle -= now;
    return rest;
  }

 private:
  int& free_at(Unit unit) { return clocks_.units[static_cast<unsigned>(unit)]; }
  void occupy(Unit unit, int cycles) {
    free_at(unit) = now + cycles;
    busy[static_cast<unsigned>(unit)] += cycles;
  }
  std::span<int> registers_of(const Operand& operand) {
    return operand.reg.present() ? std::span(clocks_.registers).subspan(operand.reg.code, operand.dwords())
                                 : std::span<int>();
  }

  void wait_for_inputs(const Instruction& instruction, const Timing& timing) {
    const auto allowed = allowed_outstanding(instruction, timing.counter);
    for (unsigned counter = 0; counter < counter_count; ++counter) {
      std::vector<int>& queue = clocks_.outstanding[counter];
      if (queue.size() <= allowed[counter]) continue;
      const auto awaited = queue.end() - allowed[counter];
      now = std::max(now, *std::max_element(queue.begin(), awaited));
      queue.erase(queue.begin(), awaited);
    }
    if (instruction.op == Op::s_endpgm) now = std::max(now, std::ranges::max(clocks_.registers));
    if (instruction.is(Format::Sopp)) return;  // as in RADV, a branch does not wait for its condition
    for (const Operand& operand : instruction.operands)
      for (const int ready : registers_of(operand)) now = std::max(now, ready);
  }

  bool issues_twice_;
  Clocks clocks_;
};

// Loops run 8 times, then 4, then 2. A uniform arm runs half the time, and a divergent one has a lane in it 3 in 4.
double frequency(const Block& block) {
  const double trips = block.loop_depth == 0   ? 1
                       : block.loop_depth == 1 ? 8
                                               : std::ldexp(8, std::min<int>(block.loop_depth, 24));
  return trips * std::pow(0.5, block.uniform_depth) * std::pow(0.75, block.divergent_depth);
}

}  // namespace

Timing timing_of(const Instruction& instruction) {
  switch (isa::info(instruction.op).cost) {
    case isa::Cost::Valu: return {5, Unit::Valu, 1, 0, Counter::None, true};
    case isa::Cost::Valu64: return {6, Unit::Valu, 2, 2, Counter::None, true};
    case isa::Cost::Quarter: return {8, Unit::Valu, 4, 4, Counter::None, true};
    case isa::Cost::Transcendental: return {10, Unit::Valu, 1, 4, Counter::None, true};
    case isa::Cost::Double: {
      const Op op = instruction.op;
      const bool is_transcendental = op == Op::v_rcp_f64 || op == Op::v_rsq_f64 || op == Op::v_sqrt_f64;
      return {is_transcendental ? 24 : 22, Unit::Valu, 16, 16, Counter::None, true};
    }
    case isa::Cost::Salu: return {2, Unit::Scalar, 1};
    case isa::Cost::Branch: return {0, Unit::Branch, 1};
    case isa::Cost::Lds: return {20, Unit::Lds, 1, 0, Counter::Lgkm, true};
    case isa::Cost::Export: return {16, Unit::Export, 1, 0, Counter::Exports, true};
    case isa::Cost::Vmem:
      return {320, Unit::Vmem, 1, 0, instruction.defs.empty() ? Counter::VectorStores : Counter::VectorLoads, true};
    case isa::Cost::Smem: {
      // Descriptors, and constants at fixed offsets, are likely to be in the cache.
      const auto sources = instruction.operands;
      const bool is_cached =
          sources.size() < 2 || sources[0].dwords() == 2 || !sources[1].is_sgpr() || sources[1].reg == isa::null;
      return {is_cached ? 30 : 200, Unit::Scalar, 1, 0, Counter::Lgkm};
    }
    case isa::Cost::Other: return {0, Unit::Scalar, 1};
    default: return {};
  }
}

bool belong_in_one_clause(const Instruction& a, const Instruction& b) {
  if (a.operands.empty() || b.operands.empty() || (!a.is_vmem() && !a.is(Format::Smem))) return false;
  if (!b.is(isa::info(a.op).format)) return false;
  if (a.is(Format::Global) || a.is(Format::Scratch)) return true;
  const Operand &first = a.operands[0], &second = b.operands[0];
  return (first.dwords() == 2 && second.dwords() == 2) ||
         (first.reg.present() ? first.reg == second.reg : first == second);
}

Cycles estimate_cycles(const Program& program, unsigned resident_waves) {
  const unsigned wave_size = program.info.target.wave_size;
  const unsigned lanes = is_dispatched(program.info.stage) ? program.info.workgroup_invocations() : wave_size;
  std::vector<Clocks> ends(program.blocks.size());
  std::array<double, unit_count> busy{};
  double latency = 0;
  for (size_t index = 0; index < program.blocks.size(); ++index) {
    const Block& block = program.blocks[index];
    BlockSimulator simulator(std::min(lanes, wave_size) > 32);
    for (const BlockId before : block.linear_predecessors) simulator.join(ends[before]);
    for (const Instruction* instruction : block.instructions) simulator.issue(*instruction);
    const double runs = frequency(block);
    latency += simulator.now * runs;
    for (unsigned unit = 0; unit < unit_count; ++unit) busy[unit] += simulator.busy[unit] * runs;
    ends[index] = simulator.finish();
  }
  const double cycles_per_wave = std::max(latency / resident_waves, std::ranges::max(busy));
  return {latency, cycles_per_wave * 64 * program.info.target.waves_for(lanes) / lanes};
}

}  // namespace fossilstat::builtin::backend
