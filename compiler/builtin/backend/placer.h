#pragma once

#include <bitset>

#include "compiler/builtin/backend/coalesce.h"

namespace fossilstat::builtin::backend {

// Gives registers to the bundles of one file: the widest first, and then in the order in which they start.
class Placer {
 public:
  static constexpr int overflow = 1000;

  Placer(const Target& target, std::vector<Bundle>& bundles, bool vector_file, uint32_t position_count);

  // Returns how many registers it took, leaving out VCC and the arguments. The bundles that did not fit below `goal`
  // go earlier the next time.
  int run(int goal);

 private:
  using RegisterSet = std::bitset<std::max(wave32.vgprs, wave64.vgprs)>;
  struct Entry {
    Bundle* bundle;
    uint32_t start = UINT32_MAX, area = 0;
    int rank = 0;  // those with a hint first, and then the widest
    int setbacks = 0;
  };

  RegisterSet blocked_starts(const Bundle& bundle) const;
  int choose(const Bundle& bundle, int goal) const;
  void take(Bundle& bundle, unsigned first);
  void fill_vcc();

  Target target_;
  bool vector_file_;
  std::vector<RegisterSet> taken_;  // by half the position: from one instruction's write to the next one's read
  std::vector<Bundle*> arguments_;
  std::vector<Entry> entries_;
};

}  // namespace fossilstat::builtin::backend
