#include "compiler/rdna/emulator/counters.h"

#include <algorithm>

#include "compiler/rdna/emulator/memory.h"

namespace fossilstat::rdna::emulator {
namespace {
bool is_export(Queue queue) { return queue >= Queue::Position; }
}  // namespace

uint32_t Counters::issue(Queue queue) {
  const uint32_t number = ++issued_[static_cast<unsigned>(queue)];
  // A wave stalls when a counter is full.
  if (queue != Queue::ScalarLoad) leave_outstanding(queue, is_export(queue) ? 7 : 63);
  return number;
}

void Counters::attach(Queue queue, isa::Reg reg, uint64_t lanes, bool through_sampler) {
  for (const Pending& earlier : pending_) {
    if (earlier.reg != reg || (earlier.lanes & lanes) == 0 || is_export(queue)) continue;
    const bool in_order =
        earlier.queue == queue && earlier.through_sampler == through_sampler && queue != Queue::ScalarLoad;
    if (!in_order) fail(earlier, "overwrites");
  }
  pending_.push_back({reg, queue, through_sampler, issued_[static_cast<unsigned>(queue)], lanes});
}

void Counters::leave_outstanding(Queue queue, unsigned count) {
  const auto index = static_cast<unsigned>(queue);
  if (issued_[index] - finished_[index] <= count) return;
  finished_[index] = issued_[index] - count;
  std::erase_if(pending_, [&](const Pending& p) { return p.queue == queue && p.number <= finished_[index]; });
}

void Counters::wait(isa::WaitCounts counts) {
  leave_outstanding(Queue::VectorLoad, counts.vm);
  leave_outstanding(Queue::Shared, counts.lgkm);
  if (counts.lgkm == 0) leave_outstanding(Queue::ScalarLoad, 0);
  for (const Queue queue : {Queue::Position, Queue::Parameter, Queue::Pixel}) leave_outstanding(queue, counts.exp);
}

void Counters::wait_for_stores(unsigned outstanding) { leave_outstanding(Queue::VectorStore, outstanding); }

void Counters::check_read(isa::Reg reg, uint64_t lanes) const {
  for (const Pending& pending : pending_)
    if (pending.reg == reg && (pending.lanes & lanes) != 0 && !is_export(pending.queue)) fail(pending, "reads");
}

void Counters::check_write(isa::Reg reg, uint64_t lanes) const {
  for (const Pending& pending : pending_)
    if (pending.reg == reg && (pending.lanes & lanes) != 0) fail(pending, "overwrites");
}

void Counters::fail(const Pending& pending, const char* action) {
  const char* counter = is_export(pending.queue) ? "expcnt" : pending.queue == Queue::VectorLoad ? "vmcnt" : "lgkmcnt";
  throw Fault("{} {}{} without waiting on {}", action, pending.reg.is_vgpr() ? 'v' : 's', pending.reg.index(), counter);
}

}  // namespace fossilstat::rdna::emulator
