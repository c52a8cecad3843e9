#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "report/comparison.h"
#include "report/explain/syntax.h"

namespace fossilstat::explaining {

inline constexpr uint32_t no_line = UINT32_MAX;

// A listing in which each operand is traced to where it was defined. A register holds a new value after each write.
struct Flow {
  struct Value {
    uint64_t name = 0;        // a Name::id
    uint32_t line = no_line;  // that defines it
  };
  struct Step {
    Line line;
    size_t number = 0;             // in the listing, from 1
    uint32_t block_start = 0;      // the last line up to this one that control may reach from elsewhere
    std::vector<uint32_t> values;  // of the line's names, with one for each register of a range
    // Hashes of the line's shape and then of ever more of the lines that feed it. No number plays a part.
    std::array<uint64_t, 4> keys{};
  };

  std::vector<Step> steps;  // the lines that say something
  std::vector<Value> values;
};

Flow flow_of(std::string_view listing, Naming naming);

// For each step before, the step after that stands for it, or no_line. Paired steps have one shape, and keep their
// order.
std::vector<uint32_t> align(const Both<Flow>& flows);

}  // namespace fossilstat::explaining
