#pragma once

#include <cstdint>

#include "compiler/builtin/abi/layout.h"
#include "compiler/builtin/ir/builder.h"

// The operations that translation leaves for the passes of this folder.
//
//   load_input imm=SLOT                  a vertex attribute or a flat varying, 32 bits
//   load_input I, J imm=SLOT             an interpolated varying
//   store_output VALUE imm=SLOT          once for each slot, at the shader's end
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
inline constexpr uint32_t slot_count = slot_sample_mask + 1;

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

}  // namespace fossilstat::builtin::lower
