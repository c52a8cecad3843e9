#include "compiler/builtin/backend/liveness.h"

#include <iterator>
#include <utility>

namespace fossilstat::builtin::backend {
namespace {

// Returns whether the set grew.
bool add_temps(Temps& set, const Temps& more) {
  if (std::ranges::includes(set, more)) return false;
  Temps both;
  both.reserve(set.size() + more.size());
  std::ranges::set_union(set, more, std::back_inserter(both));
  set = std::move(both);
  return true;
}

}  // namespace

Liveness::Liveness(const Program& program)
    : in_(program.blocks.size()), out_(program.blocks.size()), is_variable_(program.temp_count()) {
  const std::vector<Temps> written = find_reads_and_writes(program);
  Temps temps;
  solve_backwards(program, [&](BlockId index, const auto& revisit) {
    temps.clear();
    std::ranges::set_difference(out_[index], written[index], std::back_inserter(temps));
    add_temps(in_[index], temps);
    const Block& block = program.blocks[index];
    for (const bool vector_file : {false, true}) {
      temps = in_[index];
      std::erase_if(temps, [&](uint32_t temp) { return program.classes[temp].is_vector != vector_file; });
      for (const BlockId before : vector_file ? block.logical_predecessors : block.linear_predecessors)
        if (add_temps(out_[before], temps)) revisit(before);
    }
  });
}

// What a block reads before it writes it is live at its start. Returns what each block writes.
std::vector<Temps> Liveness::find_reads_and_writes(const Program& program) {
  constexpr BlockId nowhere = UINT32_MAX;
  std::vector<BlockId> last_mention(program.temp_count(), nowhere);
  std::vector<bool> is_defined(program.temp_count());
  std::vector<Temps> written(program.blocks.size());
  for (BlockId block = 0; block < program.blocks.size(); ++block) {
    for (const Instruction* instruction : program.blocks[block].instructions) {
      for (const Operand& operand : instruction->operands)
        if (operand.is_temp() && std::exchange(last_mention[operand.id()], block) != block)
          in_[block].push_back(operand.id());
      for (const Operand& def : instruction->defs) {
        if (!def.is_temp()) continue;
        last_mention[def.id()] = block;
        is_variable_[def.id()] = is_defined[def.id()];
        is_defined[def.id()] = true;
        written[block].push_back(def.id());
      }
    }
    std::ranges::sort(in_[block]);
    std::ranges::sort(written[block]);
  }
  return written;
}

RegisterDemand::RegisterDemand(const Program& program, const Liveness& liveness) {
  std::vector<uint8_t> is_live(program.temp_count());
  for (BlockId index = 0; index < program.blocks.size(); ++index) {
    Demand live;
    const auto revive = [&](uint32_t temp) {
      if (std::exchange(is_live[temp], 1) == 0) live.add(program.classes[temp]);
    };
    std::ranges::for_each(liveness.live_out(index), revive);
    const auto& instructions = program.blocks[index].instructions;
    std::vector<Demand>& demands = by_block.emplace_back(instructions.size());
    for (size_t i = instructions.size(); i-- > 0;) {
      for (const Operand& def : instructions[i]->defs)
        if (def.is_temp()) revive(def.id());
      demands[i] = live;
      for (const Operand& def : instructions[i]->defs)
        if (def.is_temp() && std::exchange(is_live[def.id()], 0) != 0) live.remove(def.rc);
      for (const Operand& operand : instructions[i]->operands)
        if (operand.is_temp()) revive(operand.id());
      demands[i].raise_to(live);
      peak.raise_to(demands[i]);
    }
    for (const uint32_t temp : liveness.live_in(index)) is_live[temp] = 0;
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
  for (const uint32_t temp : liveness_.live_in(block))
    if (liveness_.is_variable(temp) || contents_[temp] == 0) contents_[temp] = fresh(program_.classes[temp].dwords);
}

void ValueNumbers::define(const Instruction& instruction) {
  for (const Operand& def : instruction.defs)
    if (def.is_temp()) contents_[def.id()] = fresh(def.dwords());
  if (!instruction.is_copy()) return;
  for_each_piece(instruction, [&](const Piece& piece) {
    if (!piece.may_vanish()) return;
    std::copy_n(&values_[contents_[piece.source.id()] + piece.source_dword], piece.dwords,
                &values_[contents_[piece.def.id()] + piece.def_dword]);
  });
}

LiveRanges::LiveRanges(const Program& program, const Liveness& liveness) : segments_(program.temp_count()) {
  ValueNumbers numbers(program, liveness);
  uint32_t position = 0;
  for (BlockId block = 0; block < program.blocks.size(); ++block) {
    numbers.enter(block);
    for (const uint32_t temp : liveness.live_in(block)) {
      Segments& life = segments_[temp];
      if (life.empty() || life.back().end != position || life.back().contents != numbers.contents(temp))
        life.push_back({position, position, numbers.contents(temp)});
    }
    // A block's start has positions of its own, so that what is live through an empty one is seen.
    position += 2;
    for (const Instruction* instruction : program.blocks[block].instructions) {
      for (const Operand& operand : instruction->operands)
        if (operand.is_temp()) segments_[operand.id()].back().end = position + 1;
      numbers.define(*instruction);
      for (const Operand& def : instruction->defs)
        if (def.is_temp()) segments_[def.id()].push_back({position + 1, position + 2, numbers.contents(def.id())});
      position += 2;
    }
    for (const uint32_t temp : liveness.live_out(block)) segments_[temp].back().end = position;
  }
  position_count_ = position;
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
  for (const Segment& hull : hulls) ranges.segments_.emplace_back(hull.end != 0 ? 1 : 0, hull);
  return ranges;
}

Demand LiveRanges::peak(const Program& program) const {
  std::vector<Demand> changes(position_count_ + 1);
  for (uint32_t temp = 1; temp < segments_.size(); ++temp)
    for (const Segment& segment : of(temp)) {
      changes[segment.start].add(program.classes[temp]);
      changes[segment.end].remove(program.classes[temp]);
    }
  Demand live, most;
  for (const Demand change : changes) most.raise_to(live += change);
  return most;
}

}  // namespace fossilstat::builtin::backend
