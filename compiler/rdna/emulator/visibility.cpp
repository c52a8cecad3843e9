#include "compiler/rdna/emulator/visibility.h"

namespace fossilstat::rdna::emulator {
namespace {
uint8_t byte_mask(uint64_t address, unsigned bytes) { return low_bits(bytes) << address % 4; }
}  // namespace

void Visibility::store(const Wave& wave, unsigned lane, Queue queue, uint64_t address, unsigned bytes) {
  constexpr uint64_t most_shared_bytes = 65536;
  if (queue == Queue::Shared && address >= most_shared_bytes) return;
  if (queue == Queue::Shared && address / 4 >= shared_stores_.size()) shared_stores_.resize(address / 4 + 1);
  Store& last = queue == Queue::Shared ? shared_stores_[address / 4] : memory_stores_[address];
  last = {wave.counters.issued(queue), scalar_cache_age_, static_cast<uint8_t>(wave.number), static_cast<uint8_t>(lane),
          byte_mask(address, bytes)};
}

void Visibility::check_load(Wave& wave, unsigned lane, Queue queue, uint64_t address, unsigned bytes) const {
  const bool is_shared = queue == Queue::Shared;
  const Published& own = published_[wave.number];
  const bool has_hurried = wave.model.tolerant && is_shared && own.shared < own.shared_issued;
  if ((published_.size() == 1 && !has_hurried) || wave.raced || (is_shared && address / 4 >= shared_stores_.size()))
    return;
  const Store last = is_shared ? shared_stores_[address / 4] : memory_stores_.at(address);
  const bool is_own =
      last.wave == wave.number && !(has_hurried && last.lane != lane && last.number <= own.shared_issued);
  if (is_own || (last.byte_mask & byte_mask(address, bytes)) == 0) return;
  if (last.number <= (is_shared ? published_[last.wave].shared : published_[last.wave].memory)) return;
  const Fault fault("reads what lane {} of wave {} stored, without a wait and a barrier in between", last.lane,
                    last.wave);
  if (!wave.model.tolerant) throw Fault(fault);
  wave.raced = {fault.what(), static_cast<uint32_t>(wave.trace.size() - 1)};
}

void Visibility::pass_barrier(std::span<const Wave> waves, bool memory_is_in_order) {
  for (const Wave& wave : waves) {
    const Counters& counters = wave.counters;
    published_[wave.number] = memory_is_in_order
                                  ? Published{std::max(counters.finished(Queue::Shared), counters.sent(Queue::Shared)),
                                              counters.issued(Queue::VectorStore)}
                                  : Published{counters.finished(Queue::Shared), counters.finished(Queue::VectorStore)};
    published_[wave.number].shared_issued = counters.issued(Queue::Shared);
  }
}

}  // namespace fossilstat::rdna::emulator
