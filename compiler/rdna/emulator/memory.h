#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "compiler/rdna/emulator/world.h"

namespace fossilstat::rdna::emulator {

// The GPU's address space as a driver would fill it: separate allocations, with nothing mapped between them.
class Memory : public World {
 public:
  // Every address has this upper half, so that code which knows it can keep a pointer in one dword.
  explicit Memory(uint32_t high_half) : high_half_(high_half) {}

  // Returns an address that is aligned to 256 bytes.
  uint64_t allocate(std::span<const uint8_t> contents);

  // Throws Fault unless all of the bytes lie in one allocation. As on the hardware, an address has 48 bits.
  std::span<uint8_t> at(uint64_t address, size_t size);

  Value load(uint64_t address, unsigned bytes, const Origin& origin) override;
  void store(uint64_t address, unsigned bytes, Value value, const Origin& origin) override;
  // Descriptors are those of image.h.
  ImageTexel read_image(const ImageAccess& access, const Origin& origin) override;
  Dwords change_image(const ImageAccess& access, const Dwords& channels, const Origin& origin) override;

 private:
  std::map<uint64_t, std::vector<uint8_t>> allocations_;
  uint32_t high_half_;
  uint32_t next_offset_ = 1 << 20;
};

template <class Container>
std::span<const uint8_t> bytes_of(const Container& values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof *values.data()};
}

}  // namespace fossilstat::rdna::emulator
