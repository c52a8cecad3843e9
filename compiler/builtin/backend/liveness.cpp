#include "compiler/builtin/backend/liveness.h"

#include <numeric>
#include <utility>

namespace fossilstat::builtin::backend {

Liveness::Liveness(const Program& program) : is_variable_(program.temp_count()) {
  constexpr BlockId nowhere = UINT32_MAX;
  struct Latest {
    BlockId definition = nowhere, read = nowhere;
  };
  std::vector<Latest> latest(program.temp_count());
  std::array<BlockMentions, 2> mentions;
  for (BlockId block = 0; block < program.blocks.size(); ++block) {
    for (const Instruction* instruction : program.blocks[block].instructions) {
      for (const Operand& operand : instruction->operands) {
        if (!operand.is_temp() || latest[operand.id()].definition == block) continue;
        if (std::exchange(latest[operand.id()].read, block) != block)
          mentions[operand.is_vgpr()].reads.push_back(operand.id());
      }
      for (const Operand& def : instruction->defs) {
        if (!def.is_temp()) continue;
        if (std::exchange(latest[def.id()].definition, block) != nowhere) is_variable_[def.id()] = true;
        mentions[def.is_vgpr()].definitions.push_back(def.id());
      }
    }
    mentions[0].end_block(program.blocks[block].linear_predecessors);
    mentions[1].end_block(program.blocks[block].logical_predecessors);
  }
  for (size_t file = 0; file < files_.size(); ++file) files_[file] = LiveLists(mentions[file], program.temp_count());
}

RegisterDemand::RegisterDemand(const Program& program, const Liveness& liveness) : first_{0} {
  for (const Block& block : program.blocks) first_.push_back(first_.back() + block.instructions.size());
  demands_.resize(first_.back());
  std::vector<uint8_t> is_live(program.temp_count());
  Demand live;
  const auto revive = [&](uint32_t temp) {
    if (std::exchange(is_live[temp], 1) == 0) live.add(program.classes[temp]);
  };
  LiveSet marked;
  for (BlockId index = program.blocks.size(); index-- > 0;) {
    for (const bool vector_file : {false, true}) {
      const std::span<const uint32_t> old = marked.files[vector_file],
                                      now = liveness.live_out(index).files[vector_file];
      if (old.data() == now.data() && old.size() == now.size()) continue;
      for (const uint32_t temp : old) is_live[temp] = 0;
      live.in(vector_file) = 0;
      std::ranges::for_each(now, revive);
    }
    uint32_t slot = first_[index + 1];
    for (const Instruction* instruction : std::views::reverse(program.blocks[index].instructions)) {
      for (const Operand& def : instruction->defs)
        if (def.is_temp()) revive(def.id());
      Demand demand = live;
      for (const Operand& def : instruction->defs)
        if (def.is_temp() && std::exchange(is_live[def.id()], 0) != 0) live.remove(def.rc);
      for (const Operand& operand : instruction->operands)
        if (operand.is_temp()) revive(operand.id());
      demand.raise_to(live);
      peak_.raise_to(demands_[--slot] = demand);
    }
    marked = liveness.live_in(index);
  }
}

ValueNumbers::ValueNumbers(const Program& program, const Liveness& liveness)
    : program_(program), liveness_(liveness), contents_(program.temp_count()) {
  fresh(UINT8_MAX);  // what a temp holds on a path that never defines it
}

uint32_t ValueNumbers::fresh(unsigned dwords) {
  const auto first = static_cast<uint32_t>(values_.size());
  for (unsigned i = 0; i < dwords; ++i) values_.push_back(first + i);
  return first;
}

void ValueNumbers::enter(BlockId block) {
  liveness_.live_in(block).for_each([&](uint32_t temp) {
    if (liveness_.is_variable(temp) || contents_[temp] == 0) contents_[temp] = fresh(program_.classes[temp].dwords);
  });
}

void ValueNumbers::define(const Instruction& instruction) {
  for (const Operand& def : instruction.defs)
    if (def.is_temp()) contents_[def.id()] = fresh(def.dwords());
  if (!instruction.is_copy()) return;
  for_each_piece(instruction, [&](const Piece& piece) {
    if (!piece.def.is_temp() || !piece.source.is_temp() || piece.def.is_vgpr() != piece.source.is_vgpr()) return;
    std::copy_n(&values_[contents_[piece.source.id()] + piece.source_dword], piece.dwords,
                &values_[contents_[piece.def.id()] + piece.def_dword]);
  });
}

LiveRanges::LiveRanges(const Program& program, const Liveness& liveness) : first_(program.temp_count() + 1) {
  ValueNumbers numbers(program, liveness);
  std::vector<std::pair<uint32_t, Segment>> found(1);
  found.reserve(2 * size_t{program.temp_count()});
  std::vector<uint32_t> latest(program.temp_count());  // each temp's last entry of `found`
  const auto open = [&](uint32_t temp, uint32_t start, uint32_t end) {
    latest[temp] = found.size();
    found.push_back({temp, {start, end, numbers.contents(temp)}});
    ++first_[temp];
  };
  uint32_t position = 0;
  for (BlockId block = 0; block < program.blocks.size(); ++block) {
    numbers.enter(block);
    liveness.live_in(block).for_each([&](uint32_t temp) {
      const Segment& before = found[latest[temp]].second;
      if (before.end != position || before.contents != numbers.contents(temp)) open(temp, position, position);
    });
    // A block's start has positions of its own, so that what is live through an empty one is seen.
    position += 2;
    for (const Instruction* instruction : program.blocks[block].instructions) {
      for (const Operand& operand : instruction->operands)
        if (operand.is_temp()) found[latest[operand.id()]].second.end = position + 1;
      numbers.define(*instruction);
      for (const Operand& def : instruction->defs)
        if (def.is_temp()) open(def.id(), position + 1, position + 2);
      position += 2;
    }
    liveness.live_out(block).for_each([&](uint32_t temp) { found[latest[temp]].second.end = position; });
  }
  position_count_ = position;
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  segments_.resize(found.size() - 1);
  for (size_t i = found.size(); --i > 0;) segments_[--first_[found[i].first]] = found[i].second;
  values_ = numbers.release();
}

LiveRanges LiveRanges::hulls(const Program& program) {
  std::vector<uint32_t> starts = {0};  // of the blocks
  for (const Block& block : program.blocks) starts.push_back(starts.back() + 2 + 2 * block.instructions.size());
  std::vector<Segment> hulls(program.temp_count()), open_loops;
  for (BlockId index = 0; index < program.blocks.size(); ++index) {
    const Block& block = program.blocks[index];
    while (!open_loops.empty() && open_loops.back().end <= starts[index]) open_loops.pop_back();
    BlockId latch = 0;
    for (const auto* before : {&block.linear_predecessors, &block.logical_predecessors})
      if (!before->empty()) latch = std::max(latch, std::ranges::max(*before));
    if (index != 0 && latch >= index) open_loops.push_back({starts[index], starts[latch + 1]});

    const auto mention = [&](const Operand& operand, uint32_t position) {
      if (!operand.is_temp()) return;
      Segment& hull = hulls[operand.id()];
      if (hull.end == 0) hull.start = position;
      // What comes into a loop is live all the way round it.
      const auto entered = std::ranges::upper_bound(open_loops, hull.start, {}, &Segment::start);
      hull.end = std::max({hull.end, position + 1, entered == open_loops.end() ? 0 : entered->end});
    };
    uint32_t position = starts[index] + 2;
    for (const Instruction* instruction : block.instructions) {
      for (const Operand& operand : instruction->operands) mention(operand, position);
      for (const Operand& def : instruction->defs) mention(def, position + 1);
      position += 2;
    }
  }
  LiveRanges ranges;
  ranges.position_count_ = starts.back();
  ranges.first_.push_back(0);
  for (const Segment& hull : hulls) {
    if (hull.end != 0) ranges.segments_.push_back(hull);
    ranges.first_.push_back(ranges.segments_.size());
  }
  return ranges;
}

Demand LiveRanges::peak(const Program& program) const {
  std::vector<Demand> changes(position_count_ + 1);
  for (uint32_t temp = 1; temp + 1 < first_.size(); ++temp)
    for (const Segment& segment : of(temp)) {
      changes[segment.start].add(program.classes[temp]);
      changes[segment.end].remove(program.classes[temp]);
    }
  Demand live, most;
  for (const Demand change : changes) most.raise_to(live += change);
  return most;
}

}  // namespace fossilstat::builtin::backend
