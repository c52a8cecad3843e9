#pragma once

#include "compiler/builtin/backend/passes.h"

// How long instructions take. The arithmetic is RDNA2's; the memory figures are the guesses that RADV's statistics
// make too, which keeps Latency comparable.
namespace fossilstat::builtin::backend {

enum class Unit : uint8_t { Scalar, Branch, Valu, Complex, Lds, Export, Vmem, None };
inline constexpr unsigned unit_count = static_cast<unsigned>(Unit::None);

// What an instruction's completion is counted by.
enum class Counter : uint8_t { VectorLoads, Exports, Lgkm, VectorStores, None };
inline constexpr unsigned counter_count = static_cast<unsigned>(Counter::None);

struct Timing {
  int latency = 0;  // until the result can be used, or for memory until its counter drops
  Unit unit = Unit::None;
  int unit_cycles = 0;
  int complex_cycles = 0;  // of the unit that vector instructions slower than full rate also occupy
  Counter counter = Counter::None;
  bool is_vector = false;  // wave64 issues it twice
};

// Of a hardware instruction.
Timing timing_of(const Instruction& instruction);

// Whether two memory instructions are likely to touch neighbouring addresses, and so gain from issuing together.
bool belong_in_one_clause(const Instruction& a, const Instruction& b);

struct Cycles {
  double latency = 0;             // of one wave alone
  double inverse_throughput = 0;  // per 64 invocations, with the SIMD full
};

// Runs each block of the final code once, in order, and weighs it by how often it is likely to run.
Cycles estimate_cycles(const Program& program, unsigned resident_waves);

}  // namespace fossilstat::builtin::backend
