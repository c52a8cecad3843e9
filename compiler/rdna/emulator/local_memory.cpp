#include "compiler/rdna/emulator/local_memory.h"

#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna::emulator {

void LocalMemory::grow(uint32_t offset) {
  const size_t wanted = offset >= size_ ? 0 : std::min(offset / 4 + 64, size_ / 4);
  for (size_t i = dwords_.size(); i < wanted; ++i)
    dwords_.push_back(seed_ ? Value{0x3f000000 | (i + 1) * *seed_ >> 41} : at_first_);
}

Value LocalMemory::read(uint32_t offset, unsigned bytes) {
  if (offset / 4 + 1 >= dwords_.size()) grow(offset);
  return bytes == 4 && offset % 4 == 0 && offset < size_ ? dwords_[offset / 4] : read_bytes(dwords_, offset, bytes);
}

bool LocalMemory::write(uint32_t offset, unsigned bytes, Value value) {
  if (offset / 4 + 1 >= dwords_.size()) grow(offset);
  return write_bytes(dwords_, offset, bytes, value);
}

}  // namespace fossilstat::rdna::emulator
