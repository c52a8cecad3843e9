#pragma once

#include "compiler/builtin/backend/passes.h"

namespace fossilstat::builtin::backend {

// The jump that ends the block, or null.
inline Instruction* final_jump(const Block& block) {
  return !block.instructions.empty() && is_jump(*block.instructions.back()) ? block.instructions.back() : nullptr;
}

// Makes the linear graph agree with the jumps, and empties the blocks that nothing reaches.
void relink_blocks(Program& program);

}  // namespace fossilstat::builtin::backend
