#include "compiler/builtin/backend/timing.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/builtin/backend/occupancy.h"

namespace fossilstat::builtin::backend {
namespace {

// Cycles at which things are done, counted from the start of the block.
struct Clocks {
  std::array<int, 512> registers{};
  std::array<int, unit_count> units{};
  std::array<std::vector<int>, counter_count> outstanding;  // oldest first
  int since_barrier = 0;
  std::array<int, unit_count> busy_since_barrier{};
};

// Waves on a SIMD.
struct Occupancy {
  unsigned all, of_workgroup;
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
  BlockSimulator(bool issues_twice, Occupancy occupancy) : issues_twice_(issues_twice), occupancy_(occupancy) {}

  int now = 0;
  std::array<int, unit_count> busy{};

  // `share` is how often this block is entered with that still under way.
  void join(const Clocks& before, double share) {
    const auto later = [&](int own, int other) { return std::max(own, static_cast<int>(other * share)); };
    const auto raise = [&](auto& own, const auto& other) { std::ranges::transform(own, other, own.begin(), later); };
    raise(clocks_.registers, before.registers);
    raise(clocks_.units, before.units);
    raise(clocks_.busy_since_barrier, before.busy_since_barrier);
    clocks_.since_barrier = later(clocks_.since_barrier, before.since_barrier);
    for (unsigned counter = 0; counter < counter_count; ++counter) {
      const std::vector<int>& others = before.outstanding[counter];
      std::vector<int>& queue = clocks_.outstanding[counter];
      if (queue.size() < others.size()) queue.insert(queue.begin(), others.size() - queue.size(), 0);
      std::transform(queue.rbegin(), queue.rbegin() + std::ssize(others), others.rbegin(), queue.rbegin(), later);
    }
  }

  void issue(const Instruction& instruction) {
    const Timing timing = timing_of(instruction);
    const int start = now;
    wait_for_inputs(instruction, timing);
    for (int half = timing.is_vector && issues_twice_ ? 2 : 1; half > 0; --half) {
      if (timing.unit != Unit::None) now = std::max(now, free_at(timing.unit));
      if (timing.complex_cycles != 0) now = std::max(now, free_at(Unit::Complex));
      if (timing.unit != Unit::None) occupy(timing.unit, timing.unit_cycles);
      if (timing.complex_cycles != 0) occupy(Unit::Complex, timing.complex_cycles);
      ++now;
    }
    clocks_.since_barrier += now - start;
    if (instruction.op == Op::s_barrier) wait_for_workgroup();
    if (timing.counter != Counter::None)
      return clocks_.outstanding[static_cast<unsigned>(timing.counter)].push_back(now + timing.latency);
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
    clocks_.busy_since_barrier[static_cast<unsigned>(unit)] += cycles;
  }

  // The workgroup's other waves on this SIMD must get here too, and they overlap only as far as the units allow.
  void wait_for_workgroup() {
    const int own = std::exchange(clocks_.since_barrier, 0);
    const int busiest = std::ranges::max(std::exchange(clocks_.busy_since_barrier, {}));
    const double overlap = busiest == 0 ? occupancy_.all : std::min<double>(occupancy_.all, 1.0 * own / busiest);
    now += std::max(static_cast<int>(own * occupancy_.of_workgroup / overlap) - own, 0);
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
  Occupancy occupancy_;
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
    case isa::Cost::Branch: return {0, Unit::Branch, 3};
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
  const unsigned simds = simds_per_compute_unit * (program.info.shared_bytes != 0 ? 1 : 2);
  const Occupancy occupancy{resident_waves, round_up(program.info.target.waves_for(lanes), simds) / simds};
  std::vector<Clocks> ends(program.blocks.size());
  std::array<double, unit_count> busy{};
  double latency = 0;
  for (size_t index = 0; index < program.blocks.size(); ++index) {
    const Block& block = program.blocks[index];
    const double runs = frequency(block);
    BlockSimulator simulator(std::min(lanes, wave_size) > 32, occupancy);
    for (const BlockId before : block.linear_predecessors)
      if (before < index) simulator.join(ends[before], std::min(frequency(program.blocks[before]) / runs, 1.0));
    for (const Instruction* instruction : block.instructions) simulator.issue(*instruction);
    latency += simulator.now * runs;
    for (unsigned unit = 0; unit < unit_count; ++unit) busy[unit] += simulator.busy[unit] * runs;
    ends[index] = simulator.finish();
  }
  const double cycles_per_wave = std::max(latency / resident_waves, std::ranges::max(busy));
  return {latency, cycles_per_wave * 64 * program.info.target.waves_for(lanes) / lanes};
}

}  // namespace fossilstat::builtin::backend
