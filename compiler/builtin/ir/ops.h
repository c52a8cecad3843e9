#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fossilstat::builtin::ir {

enum class Op : uint8_t {
#define OP(enumerator, name, operands, result, traits) enumerator,
#include "compiler/builtin/ir/ops.inc"
#undef OP
  Count
};

enum class ResultRule : uint8_t { None, Given, Bool, Word, Long, First, Second };

namespace trait {
constexpr uint16_t pure = 1 << 0;        // The operands alone decide the result.
constexpr uint16_t ordered = 1 << 1;     // The result depends on where it stands, but may go when unused.
constexpr uint16_t effect = 1 << 2;      // Stays even when unused.
constexpr uint16_t control = 1 << 3;     // A marker or a jump.
constexpr uint16_t load = 1 << 4;        // Pure with flag::reorder, and otherwise ordered.
constexpr uint16_t commutes = 1 << 5;    // Its two operands may change places.
constexpr uint16_t divergent = 1 << 6;   // Lanes may differ though the operands are uniform.
constexpr uint16_t uniform = 1 << 7;     // Lanes agree whatever the operands are.
constexpr uint16_t quad = 1 << 8;        // Reads the other lanes of its quad, helpers included.
constexpr uint16_t arithmetic = 1 << 9;  // Can be folded when the operands are constants.
constexpr uint16_t floating = 1 << 10;   // Takes or gives floats, so only the vector unit has it.
}  // namespace trait

struct OpInfo {
  static constexpr int any = -1;

  std::string_view name;
  int operands;
  ResultRule result;
  uint16_t traits;
};

extern const OpInfo op_table[];

inline const OpInfo& info(Op op) { return op_table[static_cast<size_t>(op)]; }
inline bool has_trait(Op op, uint16_t traits) { return (info(op).traits & traits) != 0; }
std::optional<Op> find_op(std::string_view name);

// Instr::flags.
namespace flag {
constexpr uint8_t exact = 1 << 0;        // Keep IEEE results: no contraction, and NaN, infinity and -0 matter.
constexpr uint8_t no_wrap = 1 << 1;      // An IAdd whose unsigned sum fits.
constexpr uint8_t reorder = 1 << 2;      // A load from memory that nothing writes while the shader runs.
constexpr uint8_t coherent = 1 << 3;     // An access that other workgroups must see, or a volatile one.
constexpr uint8_t non_uniform = 1 << 4;  // The descriptor may differ between the lanes.
constexpr uint8_t speculated = 1 << 5;   // A load whose offset may be negative where its neighbours' are not.
constexpr uint8_t aliased = 1 << 6;      // An access to an image that may share its memory with a buffer.
constexpr uint8_t uncached = 1 << 7;     // A load from a ring, of which a cache may hold an earlier lap.
// What an exact sum, product or fma allows all the same. These share their bits with flags that only loads have.
constexpr uint8_t contracts = uncached;      // It may be part of an fma.
constexpr uint8_t either_zero = speculated;  // A result of zero may have either sign.
}  // namespace flag

// The aux of a LoadConstant of four dwords, if the four after them may be read too.
constexpr uint32_t padded_load = 1;

enum class BranchHint : uint8_t { None, Flatten, DontFlatten };
enum class LoopHint : uint8_t { None, Unroll, DontUnroll };

enum class AtomicOp : uint8_t {
  Add,
  Sub,
  IMin,
  UMin,
  IMax,
  UMax,
  And,
  Or,
  Xor,
  Swap,
  CompareSwap,
  FMin,
  FMax,
  FAdd,  // In shared memory, and of 32 bits, only.
};

enum BarrierBits : uint32_t {
  BarrierExecution = 1 << 0,  // Wait for the workgroup's other waves.
  BarrierShared = 1 << 1,     // Order accesses to shared memory.
  BarrierGlobal = 1 << 2,     // Order accesses to buffers and images.
};

enum ExportBits : uint32_t {
  ExportCompressed = 1 << 0,  // The first two operands each hold two channels.
  ExportDone = 1 << 1,
  ExportValidMask = 1 << 2,
};

// In the hardware's numbering.
enum class ImageDim : uint8_t { D1, D2, D3, Cube, D1Array, D2Array, D2Multisample, D2MultisampleArray };

// Which parts an image operation's address has.
enum ImageBits : uint8_t {
  ImageOffset = 1 << 0,
  ImageBias = 1 << 1,
  ImageCompare = 1 << 2,
  ImageGradient = 1 << 3,
  ImageLevel = 1 << 4,
  ImageLevelZero = 1 << 5,  // Has no operand.
  ImageClamp = 1 << 6,
  ImageSparse = 1 << 7,  // Has no operand. The result has a last dword, which is zero if the texels were resident.
};

struct ImageMode {
  ImageDim dim = ImageDim::D2;
  uint8_t mask = 0xf;  // The channels to read or write; for a gather, the one to collect.
  uint8_t parts = 0;   // ImageBits.

  constexpr uint32_t pack() const { return static_cast<uint32_t>(dim) | mask << 8 | parts << 16; }
  static constexpr ImageMode unpack(uint32_t imm) {
    return {static_cast<ImageDim>(imm & 0xff), static_cast<uint8_t>(imm >> 8), static_cast<uint8_t>(imm >> 16)};
  }
};

}  // namespace fossilstat::builtin::ir
