#pragma once

#include "compiler/builtin/backend/coalesce.h"
#include "compiler/builtin/backend/register_map.h"

namespace fossilstat::builtin::backend {

// Gives registers to the bundles of one file: the widest first, and then in the order in which they start.
class Placer {
 public:
  static constexpr int overflow = 1000;

  Placer(std::vector<Bundle>& bundles, bool vector_file, uint32_t position_count);

  // Returns how many registers it took, leaving out VCC and the arguments. The bundles that did not fit below `goal`
  // go earlier the next time.
  int run(int goal);

 private:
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

  bool vector_file_;
  uint32_t position_count_;
  RegisterMap taken_{0};
  std::vector<Bundle*> arguments_;
  std::vector<Entry> entries_;
};

}  // namespace fossilstat::builtin::backend
