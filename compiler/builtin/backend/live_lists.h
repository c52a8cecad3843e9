#pragma once

#include <span>
#include <vector>

#include "compiler/builtin/backend/passes.h"

namespace fossilstat::builtin::backend {

// What the blocks do with one file's temps, and the graph that those live along. Each list runs through all blocks.
struct BlockMentions {
  struct Ends {
    uint32_t reads = 0, definitions = 0, predecessors = 0;
  };

  std::vector<uint32_t> reads;  // before any definition in the block, once each
  std::vector<uint32_t> definitions;
  std::vector<BlockId> predecessors;
  std::vector<Ends> ends = std::vector<Ends>(1);  // of the block before

  void end_block(const mir::BlockList& its_predecessors);
};

// One file's live temps at each block's start and end, in rising order.
class LiveLists {
 public:
  LiveLists() = default;
  LiveLists(const BlockMentions& mentions, uint32_t temp_count);

  std::span<const uint32_t> in(BlockId block) const { return temps_of(borders_[block].in); }
  std::span<const uint32_t> out(BlockId block) const { return temps_of(borders_[block].out); }

 private:
  struct List {
    uint32_t first = 0, size = 0;
  };
  struct Borders {
    List in, out;
  };

  std::span<const uint32_t> temps_of(List list) const { return std::span(temps_).subspan(list.first, list.size); }
  List store(std::span<const uint32_t> temps);
  List join(List one, List other, std::vector<uint32_t>& scratch);

  std::vector<uint32_t> temps_;
  std::vector<Borders> borders_;
};

}  // namespace fossilstat::builtin::backend
