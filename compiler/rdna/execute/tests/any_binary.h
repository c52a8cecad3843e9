#pragma once

#include <algorithm>
#include <span>
#include <stdexcept>

#include "compiler/rdna/execute/binary.h"
#include "compiler/rdna/isa/encoding.h"
#include "core/error.h"

namespace fossilstat::rdna {

// Makes two binaries of any words. The first word chooses the launch and what the second binary
// lacks. Words that are no instruction are passed over, or hardly anything would reach the emulator. Throws
// std::logic_error if an instruction does not encode back to its words.
inline std::array<Binary, 2> any_binaries(std::span<const uint32_t> words) {
  const uint32_t choice = words.empty() ? 0 : words.front();
  Binary before = {.stage = static_cast<HardwareStage>((choice & 7) % 7),
                   .evaluates_patches = (choice & 8) != 0,
                   .attributes_in_registers = (choice & 16) != 0,
                   .wave_size = static_cast<uint8_t>((choice & 32) != 0 ? 32 : 64),
                   .float_mode = static_cast<uint8_t>((choice & 64) != 0 ? choice >> 8 : 0xc0),
                   .vgpr_count = static_cast<uint16_t>((choice & 128) != 0 ? 24 : 256),
                   .user_sgprs = static_cast<uint8_t>(32 - (choice >> 8 & 15)),
                   .compute_sgprs = static_cast<uint8_t>(choice >> 12 & 15),
                   .pixel_inputs = static_cast<uint16_t>(choice >> 8),
                   .scratch_bytes_per_lane = 64,
                   .workgroup_size = {1 + (choice >> 16 & 127), 1, 1}};
  Binary after = before;
  if ((choice >> 23 & 1) != 0) after.interface = "another";
  for (size_t position = 1, count = 0; position < words.size();) {
    const size_t start = position;
    std::vector<uint32_t> encoded;
    try {
      isa::encode(isa::decode(words, position, before.wave_size), encoded);
    } catch (const Error&) {
      position = start + 1;
      continue;
    }
    if (!std::ranges::equal(encoded, words.subspan(start, position - start)))
      throw std::logic_error("it encodes to other words");
    before.words.insert(before.words.end(), encoded.begin(), encoded.end());
    if (count++ != choice >> 24) after.words.insert(after.words.end(), encoded.begin(), encoded.end());
  }
  for (Binary* binary : {&before, &after}) {
    isa::encode({.op = isa::Op::s_endpgm}, binary->words);
    binary->code_dwords = binary->words.size();
  }
  return {before, after};
}

}  // namespace fossilstat::rdna
