#pragma once

#include "compiler/builtin/backend/passes.h"

namespace fossilstat::builtin::backend {

// A place in the code that is not written yet.
struct Label {
  std::vector<Instruction*> jumps;
  std::vector<BlockId> linear, logical;
};

// Writes a program's blocks one after another, and keeps both graphs as it goes.
class GraphBuilder : public Builder {
 public:
  // `storage` holds the block that is being written.
  GraphBuilder(Program& program, Block& storage) : Builder(program, storage.instructions), open_(storage) {}

  struct Depths {
    unsigned loops = 0, uniform = 0, divergent = 0;
  };
  Depths depths;  // of the blocks that start from now on

  // The wave may go to `label`. The caller then starts a block.
  void jump(Op op, Label& label, mir::Operands condition = {});
  void jump_back(Op op, BlockId header, mir::Operands condition = {});
  void mark_leaves_iteration() { open_.leaves_iteration = true; }
  // Some lanes go from the end of this block to `label`; for `all`, none stay.
  void send_lanes(Label& label, bool all);

  // Both are entered from the block before, as far as the wave or any lanes get to its end.
  BlockId start_block();
  void bind(Label& label);

  void finish();

 private:
  BlockId current() const { return blocks_.size(); }

  std::vector<Block> blocks_;
  Block& open_;
  bool wave_arrives_ = true, lanes_arrive_ = true;
};

void lower_shuffle(GraphBuilder& code, const Instruction& shuffle);

}  // namespace fossilstat::builtin::backend
