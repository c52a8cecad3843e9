#include "compiler/rdna/emulator/counters.h"

#include <algorithm>

#include "compiler/rdna/emulator/fault.h"

namespace fossilstat::rdna::emulator {
namespace {
bool is_export(Queue queue) { return queue >= Queue::Position; }
}  // namespace

void Counters::issue(Queue queue) {
  ++issued_[static_cast<unsigned>(queue)];
  // A wave stalls when a counter is full.
  if (queue != Queue::ScalarLoad) leave_outstanding(queue, is_export(queue) ? 7 : 63);
}

void Counters::attach(Queue queue, isa::Reg reg, uint64_t lanes, bool through_sampler) {
  for (size_t i = 0; has_pending_[reg.code] && !is_export(queue) && i < pending_.size(); ++i) {
    const Pending& earlier = pending_[i];
    if (earlier.reg != reg || (earlier.lanes & lanes) == 0) continue;
    const bool in_order =
        earlier.queue == queue && earlier.through_sampler == through_sampler && queue != Queue::ScalarLoad;
    if (!in_order) fail(earlier, "overwrites");
  }
  has_pending_.set(reg.code);
  pending_.push_back({reg, queue, through_sampler, issued_[static_cast<unsigned>(queue)], lanes});
}

void Counters::leave_outstanding(Queue queue, unsigned count) {
  const auto index = static_cast<unsigned>(queue);
  if (issued_[index] - finished_[index] <= count) return;
  finished_[index] = issued_[index] - count;
  std::erase_if(pending_, [&](const Pending& p) { return p.queue == queue && p.number <= finished_[index]; });
  has_pending_.reset();
  for (const Pending& pending : pending_) has_pending_.set(pending.reg.code);
}

void Counters::wait(isa::WaitCounts counts) {
  leave_outstanding(Queue::VectorLoad, counts.vm);
  leave_outstanding(Queue::Shared, counts.lgkm);
  if (counts.lgkm == 0) leave_outstanding(Queue::ScalarLoad, 0);
  for (const Queue queue : {Queue::Position, Queue::Parameter, Queue::Pixel, Queue::GlobalShared})
    leave_outstanding(queue, counts.exp);
}

void Counters::wait_for_stores(unsigned outstanding) { leave_outstanding(Queue::VectorStore, outstanding); }

void Counters::check(isa::Reg reg, uint64_t lanes, bool writes) const {
  for (const Pending& pending : pending_) {
    if (pending.reg == reg && (pending.lanes & lanes) != 0 && (writes || !is_export(pending.queue)))
      fail(pending, writes ? "overwrites" : "reads");
  }
}

void Counters::fail(const Pending& pending, const char* action) {
  const char* counter = is_export(pending.queue) ? "expcnt" : pending.queue == Queue::VectorLoad ? "vmcnt" : "lgkmcnt";
  const std::string name =
      pending.reg == isa::exec ? "exec" : fmt::format("{}{}", pending.reg.is_vgpr() ? 'v' : 's', pending.reg.index());
  throw Fault("{} {} without waiting on {}", action, name, counter).as(Fault::Kind::Hazard);
}

}  // namespace fossilstat::rdna::emulator
