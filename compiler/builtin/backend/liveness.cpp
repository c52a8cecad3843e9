#include "compiler/builtin/backend/liveness.h"

#include <numeric>
#include <utility>

namespace fossilstat::builtin::backend {
namespace {

constexpr BlockId nowhere = UINT32_MAX;

Lists predecessors(const Program& program, std::vector<BlockId> Block::*graph) {
  std::vector<Lists::Entry> edges;
  for (BlockId index = 0; index < program.blocks.size(); ++index)
    for (const BlockId before : program.blocks[index].*graph) edges.push_back({index, before});
  return {program.blocks.size(), edges};
}

// By temp: the blocks that define it, and those that read it before they do.
std::pair<Lists, Lists> definitions_and_reads(const Program& program, std::vector<bool>& is_variable) {
  std::vector<BlockId> defined_in(program.temp_count(), nowhere), read_in(program.temp_count(), nowhere);
  std::vector<Lists::Entry> definitions, reads;
  definitions.reserve(program.temp_count());
  for (BlockId block = 0; block < program.blocks.size(); ++block)
    for (const Instruction* instruction : program.blocks[block].instructions) {
      for (const Operand& operand : instruction->operands)
        if (operand.is_temp() && defined_in[operand.id()] != block && read_in[operand.id()] != block)
          reads.push_back({operand.id(), read_in[operand.id()] = block});
      for (const Operand& def : instruction->defs) {
        if (!def.is_temp()) continue;
        if (defined_in[def.id()] != nowhere) is_variable[def.id()] = true;
        definitions.push_back({def.id(), defined_in[def.id()] = block});
      }
    }
  if (reads.empty()) definitions.clear();
  return {{program.temp_count(), definitions}, {program.temp_count(), reads}};
}

}  // namespace

Lists::Lists(size_t key_count, const std::vector<Entry>& entries) : first_(key_count + 1), numbers_(entries.size()) {
  for (const Entry& entry : entries) ++first_[entry.key];
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) numbers_[--first_[entry->key]] = entry->number;
}

// Walks up from each read to the definitions, so the work is the size of the answer.
Liveness::Liveness(const Program& program) : is_variable(program.temp_count()) {
  const auto [definitions, reads] = definitions_and_reads(program, is_variable);
  const Lists linear = predecessors(program, &Block::linear_predecessors);
  const Lists logical = predecessors(program, &Block::logical_predecessors);
  // The last temp that a block was found to define, or to have live at its start or its end.
  struct Marks {
    uint32_t defined = 0, in = 0, out = 0;
  };
  std::vector<Marks> marks(program.blocks.size());
  std::vector<Lists::Entry> in, out;
  std::vector<BlockId> pending;
  for (uint32_t temp = 1; temp < program.temp_count(); ++temp) {
    if (reads[temp].empty()) continue;
    for (const BlockId block : definitions[temp]) marks[block].defined = temp;
    const Lists& graph = program.classes[temp].is_vector ? logical : linear;
    pending.assign(reads[temp].begin(), reads[temp].end());
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (std::exchange(marks[block].in, temp) == temp) continue;
      in.push_back({block, temp});
      for (const BlockId before : graph[block]) {
        if (std::exchange(marks[before].out, temp) == temp) continue;
        out.push_back({before, temp});
        if (marks[before].defined != temp) pending.push_back(before);
      }
    }
  }
  live_in = {program.blocks.size(), in};
  live_out = {program.blocks.size(), out};
}

std::vector<std::vector<Demand>> register_demand(const Program& program, const Liveness& liveness) {
  std::vector<std::vector<Demand>> result(program.blocks.size());
  std::vector<uint8_t> is_live(program.temp_count());
  for (BlockId index = 0; index < program.blocks.size(); ++index) {
    Demand live;
    const auto revive = [&](uint32_t temp) {
      if (is_live[temp] == 0) live.add(program.classes[temp]);
      is_live[temp] = 1;
    };
    std::ranges::for_each(liveness.live_out[index], revive);
    const auto& instructions = program.blocks[index].instructions;
    result[index].resize(instructions.size());
    for (size_t i = instructions.size(); i-- > 0;) {
      for (const Operand& def : instructions[i]->defs)
        if (def.is_temp()) revive(def.id());
      result[index][i] = live;
      for (const Operand& def : instructions[i]->defs)
        if (def.is_temp()) {
          live.remove(def.rc);
          is_live[def.id()] = 0;
        }
      for (const Operand& operand : instructions[i]->operands)
        if (operand.is_temp()) revive(operand.id());
      result[index][i].raise_to(live);
    }
    for (const uint32_t temp : liveness.live_in[index]) is_live[temp] = 0;
  }
  return result;
}

Demand peak_demand(const std::vector<std::vector<Demand>>& demand) {
  Demand peak;
  for (const auto& block : demand)
    for (const Demand at : block) peak.raise_to(at);
  return peak;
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
  for (const uint32_t temp : liveness_.live_in[block])
    if (liveness_.is_variable[temp] || contents_[temp] == 0) contents_[temp] = fresh(program_.classes[temp].dwords);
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
  std::vector<uint32_t> latest(program.temp_count());  // each temp's last entry of `found`
  const auto open = [&](uint32_t temp, uint32_t start, uint32_t end) {
    latest[temp] = found.size();
    found.push_back({temp, {start, end, numbers.contents(temp)}});
    ++first_[temp];
  };
  uint32_t position = 0;
  for (BlockId block = 0; block < program.blocks.size(); ++block) {
    numbers.enter(block);
    for (const uint32_t temp : liveness.live_in[block]) {
      const Segment& before = found[latest[temp]].second;
      if (before.end != position || before.contents != numbers.contents(temp)) open(temp, position, position);
    }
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
    for (const uint32_t temp : liveness.live_out[block]) found[latest[temp]].second.end = position;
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
