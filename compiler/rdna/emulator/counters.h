#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "compiler/rdna/isa/instruction.h"

namespace fossilstat::rdna::emulator {

// Operations that a counter counts. Those of one queue finish in order, except scalar loads. Those from
// Position on read their registers late, and GlobalShared is that part of a GDS instruction.
enum class Queue : uint8_t { VectorLoad, VectorStore, Shared, ScalarLoad, Position, Parameter, Pixel, GlobalShared };
inline constexpr unsigned queue_count = 8;

// Which operations a wave's waits have proven finished. Nothing is taken to finish by itself, so a missing wait shows
// however long ago the operation began.
class Counters {
 public:
  void issue(Queue queue);
  // The last operation of the queue writes these lanes of the register or, for an export, reads them.
  void attach(Queue queue, isa::Reg reg, uint64_t lanes, bool through_sampler = false);

  void wait(isa::WaitCounts counts);
  void wait_for_stores(unsigned outstanding);
  void wait_until_sent() { sent_ = issued_; }

  // Each is the number of the last such operation, counted from 1.
  uint32_t issued(Queue queue) const { return issued_[static_cast<unsigned>(queue)]; }
  uint32_t sent(Queue queue) const { return sent_[static_cast<unsigned>(queue)]; }
  uint32_t finished(Queue queue) const { return finished_[static_cast<unsigned>(queue)]; }

  // These throw Fault if an unfinished operation is in the way.
  void check_read(isa::Reg reg, uint64_t lanes) const {
    if (has_pending_[reg.code % 512]) check(reg, lanes, false);
  }
  void check_write(isa::Reg reg, uint64_t lanes) const {
    if (has_pending_[reg.code % 512]) check(reg, lanes, true);
  }

 private:
  struct Pending {
    isa::Reg reg;
    Queue queue;
    bool through_sampler;
    uint32_t number;
    uint64_t lanes;
  };

  void check(isa::Reg reg, uint64_t lanes, bool writes) const;
  void leave_outstanding(Queue queue, unsigned count);
  [[noreturn]] static void fail(const Pending& pending, const char* action);

  std::array<uint32_t, queue_count> issued_{}, sent_{}, finished_{};
  std::vector<Pending> pending_;
  std::bitset<512> has_pending_;  // by register
};

}  // namespace fossilstat::rdna::emulator
