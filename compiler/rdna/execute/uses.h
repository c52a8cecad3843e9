#pragma once

#include <array>
#include <bitset>
#include <vector>

#include "compiler/rdna/emulator/workgroup.h"

// Machine code has no types, but what it goes on to do with a dword tells what kind of input would suit it.
namespace fossilstat::rdna {

// Where a dword has several uses, the later of these counts.
enum class Use : uint8_t {
  None,
  Copied,  // only stored or exported
  Flags,   // taken apart into bits or fields
  Integer,
  Half,
  Float,
  DoubleLow,
  DoubleHigh,
  // The words of descriptors that are not addresses.
  BufferHigh,
  BufferSize,
  BufferLength,  // a size that the shader also reads
  BufferForm,
  ImageHigh,
  ImageSize,
  ImageForm,
  ImageDepth,
  Address,
};

constexpr bool is_handle(Use use) { return use >= Use::BufferHigh; }

struct Uses {
  std::array<Use, 512> at_start{};           // by register
  std::vector<std::array<Use, 16>> results;  // by instruction, and dword of its result
  std::bitset<256> left_for_epilog;          // VGPRs that are written for the code that a final jump leads to
};

Uses find_uses(const emulator::Program& program);

}  // namespace fossilstat::rdna
