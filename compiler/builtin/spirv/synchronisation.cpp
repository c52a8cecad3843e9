// Atomics, barriers and the clock.
#include <algorithm>

#include "compiler/builtin/spirv/image.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

using ir::AtomicOp;

struct AtomicForm {
  uint32_t opcode;
  AtomicOp op;
};

constexpr AtomicForm atomic_instructions[] = {
    {spv::OpAtomicExchange, AtomicOp::Swap},
    {spv::OpAtomicCompareExchange, AtomicOp::CompareSwap},
    {spv::OpAtomicCompareExchangeWeak, AtomicOp::CompareSwap},
    {spv::OpAtomicIIncrement, AtomicOp::Add},
    {spv::OpAtomicIDecrement, AtomicOp::Sub},
    {spv::OpAtomicIAdd, AtomicOp::Add},
    {spv::OpAtomicISub, AtomicOp::Sub},
    {spv::OpAtomicSMin, AtomicOp::IMin},
    {spv::OpAtomicUMin, AtomicOp::UMin},
    {spv::OpAtomicSMax, AtomicOp::IMax},
    {spv::OpAtomicUMax, AtomicOp::UMax},
    {spv::OpAtomicAnd, AtomicOp::And},
    {spv::OpAtomicOr, AtomicOp::Or},
    {spv::OpAtomicXor, AtomicOp::Xor},
    {spv::OpAtomicFMinEXT, AtomicOp::FMin},
    {spv::OpAtomicFMaxEXT, AtomicOp::FMax},
    {spv::OpAtomicFAddEXT, AtomicOp::FAdd},
};

constexpr uint32_t both_ways =
    uint32_t{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsSequentiallyConsistentMask;

uint32_t ordered_memory(uint64_t semantics) {
  constexpr uint32_t global = uint32_t{spv::MemorySemanticsUniformMemoryMask} |
                              spv::MemorySemanticsCrossWorkgroupMemoryMask | spv::MemorySemanticsImageMemoryMask;
  uint32_t bits = 0;
  if ((semantics & global) != 0) bits |= ir::BarrierGlobal;
  constexpr uint32_t shared = uint32_t{spv::MemorySemanticsWorkgroupMemoryMask} | spv::MemorySemanticsOutputMemoryMask;
  if ((semantics & shared) != 0) bits |= ir::BarrierShared;
  return bits;
}

void emit_barrier(Context& c, uint32_t bits) {
  if (!declares_workgroup(c.info.stage) && c.info.stage != Stage::Control) bits &= ir::BarrierGlobal;
  // A task's payload counts as its workgroup's memory, and lies in a ring.
  if (c.interface.writes_payload && (bits & ir::BarrierShared) != 0) bits |= ir::BarrierGlobal;
  if (bits != 0) c.b.emit(Op::Barrier, ir::no_type, {}, {bits});
}

void control_barrier(Context& c, Instruction in) {
  uint32_t bits = ordered_memory(c.constant(in[3]));
  // Old versions of glslang write barrier() with no semantics, though it orders shared memory.
  if (c.constant(in[1]) <= spv::ScopeWorkgroup) bits |= ir::BarrierExecution | ir::BarrierShared;
  emit_barrier(c, bits);
}

Value image_atomic(Context& c, const Pointer& pointer, AtomicOp op, const Components& data) {
  const Instruction texel = c.module.definition(pointer.texel);
  const uint32_t coordinate = texel.opcode() == spv::OpImageTexelPointer ? 4 : 5;
  TexelAddress address =
      texel_address(c, image_of_texel(c, texel), texel[coordinate], {.sample = texel[coordinate + 1]});
  Components operands = {address.descriptor};
  operands.append(address.is_buffer ? address.coordinates : data);
  operands.append(address.is_buffer ? data : address.coordinates);
  const uint8_t flags = (address.flags | pointer.flags) & (ir::flag::non_uniform | ir::flag::aliased);
  return c.b.emit(address.is_buffer ? Op::AtomicTexel : Op::ImageAtomic, c.b.type(data[0]), operands,
                  {address.is_buffer ? 0 : address.mode.pack(), static_cast<uint32_t>(op), flags});
}

Value emit_atomic(Context& c, const Pointer& pointer, AtomicOp op, const Components& data) {
  if (pointer.space == Space::Texel) return image_atomic(c, pointer, op, data);
  const Op kind = pointer.space == Space::Buffer   ? Op::AtomicBuffer
                  : pointer.space == Space::Global ? Op::AtomicGlobal
                                                   : Op::AtomicShared;
  Components operands = address_operands(c, pointer);
  operands.append(data);
  const uint8_t flags = pointer.flags & ir::flag::non_uniform;
  return c.b.emit(kind, c.b.type(data[0]), operands, {pointer.offset, static_cast<uint32_t>(op), flags});
}

// RDNA2 adds floats atomically only in shared memory. Elsewhere the sum is swapped in until no other came between.
Value add_by_swapping(Context& c, const Pointer& pointer, Value term) {
  const uint32_t guess = c.b.add_variable(c.b.type(term));
  c.b.set(guess, c.whole(term, 0));
  c.b.begin_loop();
  const Value expected = c.b.get(guess);
  const Value found = emit_atomic(c, pointer, AtomicOp::CompareSwap, {c.add(expected, term), expected});
  c.b.set(guess, found);
  Value is_done = c.op(Op::IEq, found, expected);
  // A helper lane makes no swap, and would wait for ever.
  if (c.info.stage == Stage::Fragment) is_done = c.op(Op::Or, is_done, c.b.emit(Op::IsHelper, ir::b1, {}));
  c.b.begin_if(is_done);
  c.b.break_loop();
  c.b.end_if();
  c.b.end_loop();
  return c.b.get(guess);
}

Value read_modify_write(Context& c, Instruction in, const Pointer& pointer, AtomicOp op) {
  const ir::Type type = pointer.type->leaf_type();
  Components data;
  if (in.opcode() == spv::OpAtomicIIncrement || in.opcode() == spv::OpAtomicIDecrement) {
    data = {c.b.constant(type, 1)};
  } else {
    data = op == AtomicOp::CompareSwap ? Components{c.numbers(in[7])[0], c.numbers(in[8])[0]}
                                       : c.numbers(in[6]).slice(0, 1);
  }
  for (const Value value : data) require(c.b.type(value) == type, "an atomic's value does not match its pointer");
  if (op == AtomicOp::FAdd && (pointer.space != Space::Shared || type != ir::b32))
    return add_by_swapping(c, pointer, data[0]);
  return emit_atomic(c, pointer, op, data);
}

void translate_atomic(Context& c, Instruction in, std::optional<AtomicOp> op) {
  const bool stores = in.opcode() == spv::OpAtomicStore;
  Pointer pointer = stores ? pointer_to(c, in[1], c.type_of(in[4])) : pointer_to(c, in[3], c.type(in[1]));
  const bool is_texel = pointer.space == Space::Texel;
  require(
      is_texel || pointer.space == Space::Shared || pointer.space == Space::Buffer || pointer.space == Space::Global,
      "an atomic's pointer is not to memory");
  require(pointer.type->kind == Kind::Int || pointer.type->kind == Kind::Float,
          "an atomic's pointer is not to a number");
  if (pointer.type->bits < 32 && (op || is_texel)) throw Unsupported("atomics of {} bits", pointer.type->bits);
  pointer.flags |= ir::flag::coherent;

  const uint64_t semantics = c.constant(in[stores ? 3 : 5]);
  const uint32_t memory =
      ordered_memory(semantics) | (pointer.space == Space::Shared ? ir::BarrierShared : ir::BarrierGlobal);
  if ((semantics & (spv::MemorySemanticsReleaseMask | both_ways)) != 0) emit_barrier(c, memory);
  if (op) {
    c.define(in, read_modify_write(c, in, pointer, *op));
  } else if (is_texel && stores) {
    require(c.type_of(in[4]).bits == pointer.type->bits, "an atomic's value does not match its pointer");
    emit_atomic(c, pointer, AtomicOp::Swap, {c.numbers(in[4])[0]});
  } else if (is_texel) {
    c.define(in, emit_atomic(c, pointer, AtomicOp::Or, {c.b.constant(pointer.type->leaf_type(), 0)}));
  } else if (stores) {
    store(c, pointer, c.numbers(in[4]));
  } else {
    c.define(in, load(c, pointer));
  }
  if ((semantics & (spv::MemorySemanticsAcquireMask | both_ways)) != 0) emit_barrier(c, memory);
}

}  // namespace

bool translate_synchronisation(Context& c, Instruction in) {
  switch (in.opcode()) {
    case spv::OpControlBarrier: control_barrier(c, in); break;
    case spv::OpMemoryBarrier:
      if (c.constant(in[1]) != spv::ScopeInvocation) emit_barrier(c, ordered_memory(c.constant(in[2])));
      break;
    case spv::OpReadClockKHR:
      c.define(in, c.reinterpret({c.b.emit(Op::Clock, ir::b64, {})}, c.type(in[1]).leaf_type()));
      break;
    case spv::OpAtomicLoad:
    case spv::OpAtomicStore: translate_atomic(c, in, std::nullopt); break;
    default: {
      const auto* form = std::ranges::find(atomic_instructions, in.opcode(), &AtomicForm::opcode);
      if (form == std::end(atomic_instructions)) return false;
      translate_atomic(c, in, form->op);
    }
  }
  return true;
}

}  // namespace fossilstat::builtin::spirv
