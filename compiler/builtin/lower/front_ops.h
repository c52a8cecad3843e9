#pragma once

#include <cstdint>

#include "compiler/builtin/abi/layout.h"
#include "compiler/builtin/ir/builder.h"

// The operations that translation leaves for the passes of this folder.
//
//   load_input imm=SLOT                  a vertex attribute or a flat varying, 32 bits. aux is its Rate
//   load_input I, J imm=SLOT             an interpolated varying
//   store_output VALUE imm=SLOT          once for each slot, at the shader's end or just before an emit_vertex. aux
//                                        is the stream
//   emit_vertex imm=STREAM               and end_primitive, in a geometry shader
//   load_varying INDEX, OFFSET imm=SLOT  the input at SLOT + OFFSET of one of several vertices, or of the patch with
//                                        an INDEX of 0. aux is a VaryingReach
//   load_output INDEX, OFFSET imm=SLOT   likewise an output of a control or a mesh shader
//   store_varying INDEX, OFFSET, VALUE   likewise
//   invocation                           the number of a control point in its patch, or of a mesh invocation
//   set_output_counts VERTICES, PRIMITIVES
//   load_local imm=LEAF                  a scalar of an indexed variable; leaves are numbered through the shader
//   load_local OFFSET, BEGIN, END imm=LEAF aux=STRIDE
//                                        the leaf LEAF + OFFSET. OFFSET is a multiple of STRIDE, and the leaf lies
//                                        between the constants BEGIN and END
//   store_local VALUE, ...               likewise
//
// An access with flag::non_uniform takes its descriptors straight from load_constant.
namespace fossilstat::builtin::lower {

using ir::no_value;
using ir::Op;
using ir::Value;

// A slot is 4 × location + component, or one of these.
inline constexpr uint32_t varying_slot_count = 4 * location_count;
inline constexpr uint32_t slot_position = varying_slot_count;
inline constexpr uint32_t slot_point_size = slot_position + 4;
inline constexpr uint32_t slot_depth = slot_point_size + 1;
inline constexpr uint32_t slot_stencil = slot_depth + 1;
inline constexpr uint32_t slot_sample_mask = slot_stencil + 1;
inline constexpr uint32_t slot_outer_level = slot_sample_mask + 1;
inline constexpr uint32_t slot_inner_level = slot_outer_level + 4;
inline constexpr uint32_t slot_corners = slot_inner_level + 2;  // of a mesh's primitive
inline constexpr uint32_t slot_culled = slot_corners + 3;
inline constexpr uint32_t slot_strip_position = slot_culled + 1;  // of a vertex that a geometry shader has emitted
inline constexpr uint32_t slot_count = slot_strip_position + 1;

// What a varying belongs to. A patch counts as a primitive.
enum class Rate : uint8_t { Vertex, Primitive };

struct VaryingReach {
  Rate rate = Rate::Vertex;
  uint32_t end = 0;  // of the slots that the offset can lead to

  constexpr uint32_t pack() const { return end << 1 | static_cast<uint32_t>(rate); }
  static constexpr VaryingReach unpack(uint32_t aux) { return {static_cast<Rate>(aux & 1), aux >> 1}; }
};

inline Value argument_bits(ir::Builder& b, Argument argument, uint32_t offset, uint32_t width) {
  const Value whole = b.argument(argument);
  return b.alu(Op::UBfe, whole, b.u32(offset), b.u32(width));
}

// The 64-bit address for one of the ABI's 32-bit pointers.
inline Value widen_pointer(ir::Builder& b, Value pointer) {
  return b.alu(Op::Pack64, pointer, b.u32(pointer_high_half));
}

// A descriptor for `bytes` at such a pointer.
inline Value make_buffer_descriptor(ir::Builder& b, Value pointer, uint32_t bytes) {
  const std::array<uint32_t, 4> words = isa::raw_buffer_descriptor(uint64_t{pointer_high_half} << 32, bytes);
  return b.vec(std::array{pointer, b.u32(words[1]), b.u32(words[2]), b.u32(words[3])});
}

// The `index`th of the buffer descriptors that an argument points to.
inline Value load_listed_descriptor(ir::Builder& b, ArgumentKind list, uint32_t index) {
  const Value address = widen_pointer(b, b.argument({list}));
  return b.emit(Op::LoadConstant, ir::dwords(4), {address, b.u32(0)}, {.imm = index * buffer_descriptor_bytes});
}

inline Value load_ring(ir::Builder& b, Ring ring) {
  return load_listed_descriptor(b, ArgumentKind::Rings, static_cast<uint32_t>(ring));
}

}  // namespace fossilstat::builtin::lower
