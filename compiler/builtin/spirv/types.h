#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/builtin/ir/ir.h"
#include "compiler/builtin/spirv/module.h"

namespace fossilstat::builtin::spirv {

enum class Kind : uint8_t {
  Void,
  Bool,
  Int,
  Float,
  Vector,
  Matrix,
  Array,
  Struct,
  Pointer,
  Image,
  Sampler,
  SampledImage,
  Buffer,  // its descriptor in a heap
};

// SPIR-V puts this on the member that holds a matrix, and not on the matrix's type.
struct MatrixLayout {
  uint32_t stride = 0;  // 0: packed
  bool row_major = false;
};

struct Type;

struct Member {
  const Type* type = nullptr;
  uint32_t first_leaf = 0;
  uint32_t offset = 0;
  MatrixLayout matrix;
  DecorationSet decorations;
  uint32_t location = 0;
  uint32_t component = 0;
  uint32_t built_in = 0;
  uint32_t stream = 0;
  uint32_t stream_buffer = 0;
  uint32_t stream_stride = 0;
};

struct ImageShape {
  uint32_t dim = spv::Dim2D;
  bool arrayed = false;
  bool multisampled = false;
  uint32_t format = spv::ImageFormatUnknown;
  bool is_sampled = false;
};

// A value of any type is its scalars in order: its leaves. A matrix's go column by column.
struct Type {
  // Counts of leaves and bytes stop here, so that they cannot overflow. No value or variable may be so large.
  static constexpr uint32_t huge = 1U << 30;

  Kind kind = Kind::Void;
  Kind scalar = Kind::Void;  // of a scalar, vector or matrix
  uint8_t bits = 0;          // likewise
  bool is_signed = false;
  uint32_t length = 0;  // components, columns, elements or members; 0 for a runtime array
  uint32_t leaves = 0;
  uint32_t depth = 0;
  const Type* element = nullptr;  // also what a pointer points to, which for an untyped one is void
  std::vector<Member> members;

  // In memory: as decorated, and otherwise packed.
  uint32_t bytes = 0;
  uint32_t alignment = 1;
  uint32_t stride = 0;  // of an array or a pointer

  uint32_t storage = 0;  // of a pointer
  ImageShape image;
  DecorationSet decorations;

  bool is_scalar() const { return kind == Kind::Bool || kind == Kind::Int || kind == Kind::Float; }
  bool is_handle() const { return kind >= Kind::Image; }
  bool is_untyped_pointer() const { return kind == Kind::Pointer && element != nullptr && element->kind == Kind::Void; }
  ir::Type leaf_type() const { return ir::scalar(bits); }
};

// A scalar within a value, and where it lies in memory.
struct Leaf {
  uint32_t offset = 0;
  ir::Type type;

  uint32_t bytes() const { return type == ir::b1 ? 4 : type.bytes(); }
};

class Context;

// Reads an OpType instruction, or returns false for any other.
bool translate_type(Context& c, Instruction in);

// The distance in bytes between the columns of a matrix, and between the components of one of them.
uint32_t column_stride(const Type& matrix, MatrixLayout layout);
uint32_t component_stride(const Type& vector, MatrixLayout layout);

std::vector<Leaf> leaves_of(Context& c, const Type& type, MatrixLayout layout = {});

}  // namespace fossilstat::builtin::spirv
