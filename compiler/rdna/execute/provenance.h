#pragma once

#include "compiler/rdna/execute/differences.h"

// Where an output's value came from, by a walk back through its wave's trace.
namespace fossilstat::rdna {

// The instruction that made the value and the one that stored or exported it, a line each.
std::vector<std::string> writers_of(const Run& run, uint64_t place);

// Whether the run's side of the difference, taken by itself, looks like what the next function describes.
bool may_be_leftover(const Run& run, const Difference& difference);

// A compiler gives no instruction to a value that the source leaves undefined, such as an unwritten channel or the
// padding of a vector. The output is then what some other value has left in the register. This drops the differences
// where both outputs are such leftovers.
void drop_leftovers(std::vector<Difference>& differences, const Run& before, const Run& after,
                    const Occasion& occasion);

}  // namespace fossilstat::rdna
