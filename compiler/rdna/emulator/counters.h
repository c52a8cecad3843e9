#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/rdna/isa/instruction.h"

namespace fossilstat::rdna::emulator {

// Operations that a counter counts. Those of one queue finish in order, except scalar loads.
enum class Queue : uint8_t { VectorLoad, VectorStore, Shared, ScalarLoad, Position, Parameter, Pixel };
inline constexpr unsigned queue_count = 7;

// Which operations a wave's waits have proven finished. Nothing is taken to finish by itself, so a missing wait shows
// however long ago the operation began.
class Counters {
 public:
  // Returns the operation's number in its queue.
  uint32_t issue(Queue queue);
  // The last operation of the queue writes these lanes of the register or, for an export, reads them.
  void attach(Queue queue, isa::Reg reg, uint64_t lanes, bool through_sampler = false);

  void wait(isa::WaitCounts counts);
  void wait_for_stores(unsigned outstanding);
  const std::array<uint32_t, queue_count>& finished() const { return finished_; }

  // These throw Fault if an unfinished operation is in the way.
  void check_read(isa::Reg reg, uint64_t lanes) const;
  void check_write(isa::Reg reg, uint64_t lanes) const;

 private:
  struct Pending {
    isa::Reg reg;
    Queue queue;
    bool through_sampler;
    uint32_t number;
    uint64_t lanes;
  };

  void leave_outstanding(Queue queue, unsigned count);
  [[noreturn]] static void fail(const Pending& pending, const char* action);

  std::array<uint32_t, queue_count> issued_{}, finished_{};
  std::vector<Pending> pending_;
};

}  // namespace fossilstat::rdna::emulator
