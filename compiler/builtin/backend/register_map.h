#pragma once

#include <array>
#include <vector>

#include "compiler/builtin/backend/passes.h"

namespace fossilstat::builtin::backend {

// A set of one file's registers.
struct RegisterSet {
  std::array<uint64_t, allocatable_vgprs / 64> words{};

  bool has(unsigned index) const { return (words[index / 64] >> index % 64 & 1) != 0; }
  void add(unsigned index) { words[index / 64] |= uint64_t{1} << index % 64; }
  void add(const RegisterSet& other) {
    words = {words[0] | other.words[0], words[1] | other.words[1], words[2] | other.words[2],
             words[3] | other.words[3]};
  }
  // Adds each register of `other`, less `distance`, which is below 64.
  void add_shifted_down(const RegisterSet& other, unsigned distance) {
    for (size_t i = 0; i < words.size(); ++i)
      words[i] |= other.words[i] >> distance | (i + 1 < words.size() ? other.words[i + 1] << 1 << (63 - distance) : 0);
  }
};

// Which registers are taken when. Positions are LiveRanges', and ranges leave out their end.
class RegisterMap {
 public:
  explicit RegisterMap(uint32_t position_count) : steps_(position_count / 2 + 1), runs_(steps_.size() / run_size + 1) {}

  void add_taken_to(RegisterSet& taken, uint32_t start, uint32_t end) const {
    for_each_run(start, end, [&](uint32_t run, uint32_t first, uint32_t last) {
      if (last - first == run_size) return taken.add(runs_[run].somewhere);
      taken.add(runs_[run].throughout);
      for (uint32_t step = first; step < last; ++step) taken.add(steps_[step]);
    });
  }

  void take(unsigned index, uint32_t start, uint32_t end) {
    for_each_run(start, end, [&](uint32_t run, uint32_t first, uint32_t last) {
      runs_[run].somewhere.add(index);
      if (last - first == run_size) return runs_[run].throughout.add(index);
      for (uint32_t step = first; step < last; ++step) steps_[step].add(index);
    });
  }

 private:
  // A step is the time from one instruction's write to the next one's read. Long ranges cross whole runs of them.
  static constexpr uint32_t run_size = 16;
  struct Run {
    RegisterSet somewhere, throughout;
  };

  template <class Visit>
  static void for_each_run(uint32_t start, uint32_t end, Visit&& visit) {
    for (uint32_t step = start / 2; step < end / 2;) {
      const uint32_t run = step / run_size, last = std::min(end / 2, (run + 1) * run_size);
      visit(run, step, last);
      step = last;
    }
  }

  std::vector<RegisterSet> steps_;
  std::vector<Run> runs_;
};

}  // namespace fossilstat::builtin::backend
