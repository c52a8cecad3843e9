#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace fossilstat::builtin::proof {

// The standard fixes the engine's sequence but not the distributions', so a seed means the same everywhere only
// without them.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  unsigned below(size_t count) { return bits() % count; }
  bool chance(unsigned percent) { return below(100) < percent; }
  template <class Choices>
  const auto& pick(const Choices& choices) {
    return choices[below(std::size(choices))];
  }

  // As often near an edge of that many bits as anywhere else.
  uint64_t integer(unsigned width) {
    const uint64_t power = uint64_t{1} << below(width), top = uint64_t{1} << (width - 1);
    const uint64_t choices[] = {below(3), below(70), -uint64_t{below(18)}, power, power - 1, top - below(2), -power};
    return (chance(60) ? pick(choices) : bits()) & (2 * top - 1);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace fossilstat::builtin::proof
