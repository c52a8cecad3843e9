#pragma once

#include "compiler/rdna/execute/run.h"

namespace fossilstat::rdna {

// Which of the new code's changed instructions have run. An instruction has changed unless the old code has it too,
// behind the same instruction, so the one after a deletion counts.
class Coverage {
 public:
  Coverage(const Shader& before, const Shader& after);

  // Returns how many ran in it. A vector instruction needs an active lane.
  uint32_t add(const Run& after);

  uint32_t changed = 0, ran = 0;

 private:
  std::vector<bool> is_changed_, has_run_;
};

}  // namespace fossilstat::rdna
