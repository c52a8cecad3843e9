#pragma once

#include <optional>
#include <vector>

#include "compiler/rdna/emulator/wave.h"

namespace fossilstat::rdna::emulator {

// LDS or GDS. It starts undefined, and takes room only as far as it is used.
class LocalMemory {
 public:
  explicit LocalMemory(uint32_t bytes, Value at_first = undefined_dword)
      : size_((bytes + 3) / 4 * 4), at_first_(at_first) {}

  // Starts it with floats that follow from the seed. NGG code reads words that it has not written, and masks them.
  void fill_from(uint64_t seed) { seed_ = seed; }

  uint32_t size() const { return size_; }
  // As read_bytes and write_bytes.
  Value read(uint32_t offset, unsigned bytes);
  bool write(uint32_t offset, unsigned bytes, Value value);

 private:
  void grow(uint32_t offset);

  uint32_t size_;
  Value at_first_;
  std::optional<uint64_t> seed_;
  std::vector<Value> dwords_;
};

}  // namespace fossilstat::rdna::emulator
