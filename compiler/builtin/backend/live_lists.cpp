#include "compiler/builtin/backend/live_lists.h"

#include <algorithm>
#include <utility>

namespace fossilstat::builtin::backend {
namespace {

std::span<const uint32_t> unite(std::span<const uint32_t> one, std::span<const uint32_t> other,
                                std::vector<uint32_t>& room) {
  room.resize(std::max(room.size(), one.size() + other.size()));
  return {room.begin(), std::ranges::set_union(one, other, room.begin()).out};
}

}  // namespace

void BlockMentions::end_block(const mir::BlockList& its_predecessors) {
  std::sort(reads.begin() + ends.back().reads, reads.end());
  for (const BlockId block : its_predecessors) predecessors.push_back(block);
  ends.push_back({static_cast<uint32_t>(reads.size()), static_cast<uint32_t>(definitions.size()),
                  static_cast<uint32_t>(predecessors.size())});
}

LiveLists::List LiveLists::store(std::span<const uint32_t> temps) {
  const List list{static_cast<uint32_t>(temps_.size()), static_cast<uint32_t>(temps.size())};
  temps_.insert(temps_.end(), temps.begin(), temps.end());
  return list;
}

LiveLists::List LiveLists::join(List one, List other, std::vector<uint32_t>& scratch) {
  if (one.size == 0 || (one.first == other.first && one.size == other.size)) return other;
  const std::span<const uint32_t> both = unite(temps_of(one), temps_of(other), scratch);
  return both.size() == other.size ? other : both.size() == one.size ? one : store(both);
}

// Sweeps backwards, and goes round each loop again at once, while its blocks are still in the processor's cache.
LiveLists::LiveLists(const BlockMentions& mentions, uint32_t temp_count) : borders_(mentions.ends.size() - 1) {
  if (mentions.reads.empty()) return;
  std::vector<uint8_t> is_stale(borders_.size(), 1);
  std::vector<BlockId> defined_in(temp_count, UINT32_MAX);
  std::vector<uint32_t> passing, scratch;
  for (BlockId next = borders_.size(); next > 0;) {
    const BlockId block = --next;
    if (std::exchange(is_stale[block], 0) == 0) continue;
    const auto part = [&](const std::vector<uint32_t>& list, uint32_t BlockMentions::Ends::*end) {
      return std::span(list).first(mentions.ends[block + 1].*end).subspan(mentions.ends[block].*end);
    };
    const std::span<const uint32_t> reads = part(mentions.reads, &BlockMentions::Ends::reads);
    const std::span<const uint32_t> definitions = part(mentions.definitions, &BlockMentions::Ends::definitions);

    List live = borders_[block].out;
    if (!reads.empty() || !definitions.empty()) {
      for (const uint32_t temp : definitions) defined_in[temp] = block;
      passing.assign(out(block).begin(), out(block).end());
      std::erase_if(passing, [&](uint32_t temp) { return defined_in[temp] == block; });
      const std::span<const uint32_t> temps = unite(passing, reads, scratch);
      if (passing.size() != live.size || temps.size() != live.size)
        live = temps.size() == borders_[block].in.size ? borders_[block].in : store(temps);
    }
    // The lists only grow, so their sizes tell whether they changed.
    if (live.size == borders_[block].in.size) continue;
    borders_[block].in = live;
    for (const BlockId before : part(mentions.predecessors, &BlockMentions::Ends::predecessors)) {
      List& end = borders_[before].out;
      const uint32_t old_size = std::exchange(end, join(end, live, scratch)).size;
      if (end.size == old_size) continue;
      is_stale[before] = 1;
      next = std::max(next, before + 1);
    }
  }
}

}  // namespace fossilstat::builtin::backend
