#include "compiler/rdna/emulator/memory.h"

#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna::emulator {

uint64_t Memory::allocate(std::span<const uint8_t> contents) {
  constexpr uint32_t gap = 1 << 16;
  const uint64_t address = uint64_t{high_half_} << 32 | next_offset_;
  allocations_[address & address_mask].assign(contents.begin(), contents.end());
  next_offset_ += (contents.size() / gap + 2) * gap;
  return address;
}

std::span<uint8_t> Memory::at(uint64_t address, size_t size) {
  auto next = allocations_.upper_bound(address & address_mask);
  if (next != allocations_.begin()) {
    auto& [base, bytes] = *--next;
    const uint64_t offset = (address & address_mask) - base;
    if (offset + size <= bytes.size()) return std::span(bytes).subspan(offset, size);
  }
  throw Fault("no memory holds the {} bytes at {:#x}", size, address);
}

Value Memory::load(uint64_t address, unsigned bytes, const Origin& /*origin*/) {
  return {read_number(at(address, bytes))};
}

void Memory::store(uint64_t address, unsigned bytes, Value value, const Origin& /*origin*/) {
  write_number(at(address, bytes), value.defined("the data"));
}

}  // namespace fossilstat::rdna::emulator
