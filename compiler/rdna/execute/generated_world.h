#pragma once

#include <set>

#include "compiler/rdna/execute/inputs.h"
#include "compiler/rdna/execute/shader.h"

namespace fossilstat::rdna {

// Where the argument named "constants" points.
inline constexpr uint32_t constants_pointer = 0x6000'0000;

// A dword that a run has stored or exported, and who did so last.
struct Output {
  uint32_t bits = 0, undefined = 0;
  uint32_t step = 0;  // in the wave's trace
  uint16_t reg = 0;   // that it came from
  uint8_t wave = 0, lane = 0;
  uint8_t byte_mask = 0;  // zero if nothing was written
  uint8_t half = 0;       // 1 or 2 for the low or high half of the register, in a compressed export
  bool was_read = false;
  bool is_raced = false;  // two invocations wrote it, and nothing puts them in order
  uint32_t history = 0;   // a hash of the values that were written, whatever their order
};

// Memory and images that have something at every address, for one run.
class GeneratedWorld : public emulator::World {
 public:
  GeneratedWorld(const Shader& shader, Inputs& inputs) : shader_(shader), inputs_(inputs) {}

  emulator::Value load(uint64_t address, unsigned bytes, const emulator::Origin& origin) override;
  void store(uint64_t address, unsigned bytes, emulator::Value value, const emulator::Origin& origin) override;
  emulator::ImageTexel read_image(const emulator::ImageAccess& access, const emulator::Origin& origin) override;
  emulator::Dwords change_image(const emulator::ImageAccess& access, const emulator::Dwords& channels,
                                const emulator::Origin& origin) override;

  // What the place holds now. Nothing, for an export or the like that was not made.
  std::optional<emulator::Value> value_at(uint64_t place, Use use = Use::Copied) const;

  emulator::SparseWords<Output> outputs;
  std::set<uint64_t> descriptor_places;  // that the shader has read

 private:
  std::optional<uint32_t> constant_at(uint64_t address) const;
  emulator::Value read_dword(uint64_t place, Use use);
  void write_dword(uint64_t place, unsigned bytes, emulator::Value value, const emulator::Origin& origin);
  emulator::ImageTexel sample(const emulator::ImageAccess& access, const emulator::Origin& origin,
                              bool is_integer) const;

  const Shader& shader_;
  Inputs& inputs_;
  // What all the lanes of the last image instruction have in common.
  struct {
    const emulator::Wave* wave = nullptr;
    size_t step = 0;
    uint64_t identity = 0, chance = 0;
    Use use = Use::None;
  } sampled_;
};

}  // namespace fossilstat::rdna
