#include "core/spirv.h"

#include <gtest/gtest.h>

#include <vector>

namespace fossilstat {
namespace {

using SpirvWords = std::vector<uint32_t>;

// Opcode 17 with one operand, 54 with two, and 56 with none.
const SpirvWords small_module = {0x07230203, 0x10000, 0, 9, 0, 2 << 16 | 17, 1, 3 << 16 | 54, 2, 3, 1 << 16 | 56};

// Each instruction's opcode and operands, or nothing if the walk fails.
std::optional<std::vector<SpirvWords>> walked(std::span<const uint32_t> module, std::optional<uint32_t> stop = {}) {
  std::vector<SpirvWords> seen;
  const auto note = [&](uint32_t opcode, std::span<const uint32_t> operands) {
    SpirvWords& words = seen.emplace_back(1, opcode);
    words.insert(words.end(), operands.begin(), operands.end());
  };
  return walk_spirv(module, note, stop) ? std::optional(seen) : std::nullopt;
}

TEST(SpirvWalk, VisitsEachInstructionUpToTheStop) {
  EXPECT_EQ(walked(small_module), (std::vector<SpirvWords>{{17, 1}, {54, 2, 3}, {56}}));
  EXPECT_EQ(walked(small_module, 54), (std::vector<SpirvWords>{{17, 1}}));
}

TEST(SpirvWalk, FailsWhereverAnInstructionIsCut) {
  for (size_t size = 0; size <= small_module.size(); ++size) {
    const auto start = std::span(small_module).first(size);
    EXPECT_EQ(has_spirv_header(start), size >= 5) << size;
    EXPECT_EQ(walked(start).has_value(), size != 6 && size != 8 && size != 9) << size;
  }
}

TEST(SpirvWalk, RefusesALengthOfZeroAndAnotherByteOrder) {
  SpirvWords module = small_module;
  module[7] = 54;
  EXPECT_FALSE(walked(module));
  module[0] = 0x03022307;
  EXPECT_FALSE(has_spirv_header(module));
}

}  // namespace
}  // namespace fossilstat
