#pragma once

#include <span>
#include <vector>

#include "compiler/rdna/emulator/sparse_words.h"
#include "compiler/rdna/emulator/wave.h"

namespace fossilstat::rdna::emulator {

// Finds a wave reading what another has stored, with no wait for the store and barrier in between. A
// tolerant launch has fewer waves than a real one, so there a barrier without the wait counts between lanes too.
class Visibility {
 public:
  explicit Visibility(size_t wave_count) : published_(wave_count) {}

  // By the operation that the wave last issued to the queue. An address is in LDS if the queue is Shared.
  void store(const Wave& wave, unsigned lane, Queue queue, uint64_t address, unsigned bytes);
  // Throws Fault, or with a tolerant model notes it in Wave::raced.
  void check_load(Wave& wave, unsigned lane, Queue queue, uint64_t address, unsigned bytes) const;
  void pass_barrier(std::span<const Wave> waves, bool memory_is_in_order);

  // Whether a vector instruction has changed the dword, so that the scalar cache may hold an older copy.
  bool is_stale(uint64_t address) const { return memory_stores_.at(address).scalar_cache_age == scalar_cache_age_; }
  void invalidate_scalar_cache() { ++scalar_cache_age_; }
  void change_atomically(uint64_t address) { memory_stores_[address].scalar_cache_age = scalar_cache_age_; }

 private:
  struct Store {
    uint32_t number = 0;  // in its queue
    uint32_t scalar_cache_age = 0;
    uint8_t wave = 0, lane = 0;
    uint8_t byte_mask = 0;
  };
  struct Published {
    uint32_t shared = 0, memory = 0;
    uint32_t shared_issued = 0;  // whether or not they were waited for
  };
  std::vector<Published> published_;
  std::vector<Store> shared_stores_;
  SparseWords<Store> memory_stores_;
  uint32_t scalar_cache_age_ = 1;
};

}  // namespace fossilstat::rdna::emulator
