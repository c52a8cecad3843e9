#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/builtin/ir/range.h"
#include "compiler/builtin/select/selector.h"
#include "core/error.h"

// Selects loads, stores and atomics. Each kind of instruction has a field for a constant offset, of its own size, and
// the constant part of an address goes there if it fits.
namespace fossilstat::builtin::select {
namespace {

constexpr int64_t max_buffer_offset = 4095;
constexpr int64_t max_flat_offset = 2047;
constexpr int64_t max_shared_offset = 0xffff;
constexpr int64_t max_scalar_offset = 0xfffff;
constexpr int64_t max_paired_offset = 255;  // Of ds_read2 and ds_write2, in elements.

// For a byte, a word and one to four dwords. Buffer, global and scratch instructions share their codes.
constexpr std::array load_forms = {Op::buffer_load_ubyte,   Op::buffer_load_ushort,  Op::buffer_load_dword,
                                   Op::buffer_load_dwordx2, Op::buffer_load_dwordx3, Op::buffer_load_dwordx4};
constexpr std::array store_forms = {Op::buffer_store_byte,    Op::buffer_store_short,   Op::buffer_store_dword,
                                    Op::buffer_store_dwordx2, Op::buffer_store_dwordx3, Op::buffer_store_dwordx4};
constexpr std::array shared_loads = {Op::ds_read_u8,  Op::ds_read_u16, Op::ds_read_b32,
                                     Op::ds_read_b64, Op::ds_read_b96, Op::ds_read_b128};
constexpr std::array shared_stores = {Op::ds_write_b8,  Op::ds_write_b16, Op::ds_write_b32,
                                      Op::ds_write_b64, Op::ds_write_b96, Op::ds_write_b128};

struct AtomicForms {
  std::array<Op, 2> buffer;  // Each for 32 and 64 bits.
  std::array<Op, 2> shared;
  std::array<Op, 2> shared_returning;
};

// In the order of ir::AtomicOp.
constexpr AtomicForms atomic_forms[] = {
#define ATOMIC(name, stem, narrow, wide)                                                                             \
  {                                                                                                                  \
    {Op::buffer_atomic_##name, Op::buffer_atomic_##name##_x2}, {Op::ds_##stem##_##narrow, Op::ds_##stem##_##wide}, { \
      Op::ds_##stem##_rtn_##narrow, Op::ds_##stem##_rtn_##wide                                                       \
    }                                                                                                                \
  }
    ATOMIC(add, add, u32, u64),
    ATOMIC(sub, sub, u32, u64),
    ATOMIC(smin, min, i32, i64),
    ATOMIC(umin, min, u32, u64),
    ATOMIC(smax, max, i32, i64),
    ATOMIC(umax, max, u32, u64),
    {{Op::buffer_atomic_and, Op::buffer_atomic_and_x2},
     {Op::ds_and_b32, Op::ds_and_b64},
     {Op::ds_and_rtn_b32, Op::ds_and_rtn_b64}},
    {{Op::buffer_atomic_or, Op::buffer_atomic_or_x2},
     {Op::ds_or_b32, Op::ds_or_b64},
     {Op::ds_or_rtn_b32, Op::ds_or_rtn_b64}},
    {{Op::buffer_atomic_xor, Op::buffer_atomic_xor_x2},
     {Op::ds_xor_b32, Op::ds_xor_b64},
     {Op::ds_xor_rtn_b32, Op::ds_xor_rtn_b64}},
    {{Op::buffer_atomic_swap, Op::buffer_atomic_swap_x2},
     {Op::none, Op::none},
     {Op::ds_wrxchg_rtn_b32, Op::ds_wrxchg_rtn_b64}},
    ATOMIC(cmpswap, cmpst, b32, b64),
    ATOMIC(fmin, min, f32, f64),
    ATOMIC(fmax, max, f32, f64),
    {{Op::none, Op::none}, {Op::ds_add_f32, Op::none}, {Op::ds_add_rtn_f32, Op::none}},
#undef ATOMIC
};

size_t size_index(unsigned bytes) { return bytes < 4 ? bytes - 1 : bytes / 4 + 1; }

isa::Format format_of(IrOp op) {
  if (op == IrOp::LoadScratch || op == IrOp::StoreScratch) return isa::Format::Scratch;
  const bool is_global = op == IrOp::LoadConstant || (op >= IrOp::LoadGlobal && op <= IrOp::AtomicGlobal);
  return is_global ? isa::Format::Global : isa::Format::Mubuf;
}

// The offset as a base and a constant in [0, limit]. What does not fit stays in the base.
opt::Sum split_offset(const ir::Shader& shader, Value offset, uint32_t imm, int64_t limit, bool wraps) {
  opt::Sum sum = opt::split_sum(shader, offset);
  sum.constant += imm;
  if (sum.base == ir::no_value) return {ir::no_value, static_cast<uint32_t>(sum.constant)};
  const bool fits = sum.constant >= 0 && sum.constant <= limit && (wraps || !sum.may_wrap);
  return fits ? sum : opt::Sum{offset, imm};
}

}  // namespace

void Selector::mark_access(mir::Instruction& instruction, Value value, uint8_t storage) const {
  const ir::Instr& instr = in_[value];
  if (!instr.is_pure()) instruction.storage = storage;
  if ((instr.flags & ir::flag::uncached) != 0) instruction.mods.glc = instruction.mods.dlc = true;
  if ((instr.flags & ir::flag::coherent) == 0) return;
  instruction.is_volatile = true;
  if (storage != mir::storage::global || instruction.has(isa::flag::atomic)) return;
  instruction.mods.glc = true;
  instruction.mods.dlc = instruction.has(isa::flag::loads);
}

Selector::Address Selector::buffer_address(Value value) {
  const Value offset = source(value, 1);
  const opt::Sum sum = split_offset(in_, offset, in_[value].imm, max_buffer_offset - 48, !is_scalar(offset));
  const uint32_t excess = sum.constant > max_buffer_offset - 48 ? sum.constant & ~int64_t{2047} : 0;
  Address address{{}, constant(0), static_cast<int32_t>(sum.constant - excess)};
  // Only the sum of the vector offset and the constant wraps.
  if (sum.base != ir::no_value && (sum.may_wrap || get(sum.base).is_vgpr())) {
    address.vector = in_vgprs(sum.base);
  } else if (sum.base != ir::no_value) {
    address.scalar = get(sum.base);
  }
  if (excess != 0 && !address.scalar.is_constant(0)) {
    address.scalar = salu(Op::s_add_i32, {address.scalar, constant(excess)});
  } else if (excess != 0) {
    address.scalar = in_register(constant(excess));
  } else if (!address.scalar.is_constant(0)) {
    address.scalar = in_register(address.scalar);
  }
  return address;
}

Selector::Address Selector::global_address(Value value) {
  const ir::Instr& instr = in_[value];
  constexpr int64_t limit = max_flat_offset - 48;
  Value base = source(value, 0);
  Value index = ir::no_value;
  int64_t offset = static_cast<int32_t>(instr.imm);
  if (instr.op == IrOp::LoadConstant) {
    const opt::Sum sum = split_offset(in_, source(value, 1), instr.imm, limit, false);
    index = sum.base;
    offset = sum.constant;
  } else {
    const opt::Sum sum = opt::split_sum(in_, base);
    if (sum.base != ir::no_value && sum.constant >= -limit - offset && sum.constant <= limit - offset) {
      base = sum.base;
      offset += sum.constant;
    }
    // scalar + zero_extend(index)
    for (unsigned side = 0; side < 2 && index == ir::no_value && in_[base].op == IrOp::IAdd; ++side) {
      const Value wide = source(base, side);
      if (in_[wide].op != IrOp::Pack64 || !get(source(wide, 1)).is_constant(0)) continue;
      if (!is_scalar(source(base, 1 - side)) || is_scalar(wide)) continue;
      index = source(wide, 0);
      base = source(base, 1 - side);
    }
  }
  std::array<Operand, 2> halves = {part(base, 0), part(base, 1)};
  const auto add = [&](Operand low, uint32_t high) {
    halves[0] = valu(Op::v_add_co_u32, {low, halves[0]});
    halves[1] = valu(Op::v_add_co_ci_u32, {constant(high), halves[1], b_.last().defs[1]});
  };
  const bool is_far = offset < -limit || offset > limit;
  if (is_scalar(base) && !is_far) {
    const Operand vector = index == ir::no_value ? to_vgpr(constant(0)) : in_vgprs(index);
    return {vector, in_register(get(base)), static_cast<int32_t>(offset)};
  }
  if (index == ir::no_value && !is_far) return {in_vgprs(base), {}, static_cast<int32_t>(offset)};
  if (index != ir::no_value) add(get(index), 0);
  if (is_far) add(constant(offset), offset < 0 ? UINT32_MAX : 0);
  return {b_.create_vector(mir::v2, halves), {}, is_far ? 0 : static_cast<int32_t>(offset)};
}

// For shared and scratch memory. The sum of an LDS address and its offset wraps; a scratch address may not.
Selector::Address Selector::local_address(Value value, int64_t limit) {
  const bool is_scratch = format_of(in_[value].op) == isa::Format::Scratch;
  const opt::Sum sum = split_offset(in_, source(value, 0), in_[value].imm, limit, !is_scratch);
  const bool is_far = sum.constant > limit;
  const int32_t offset = is_far ? 0 : static_cast<int32_t>(sum.constant);
  Operand base = constant(sum.constant - offset);
  if (sum.base != ir::no_value && is_far) {
    base = valu(Op::v_add_nc_u32, {base, get(sum.base)});
  } else if (sum.base != ir::no_value) {
    base = is_scratch ? get(sum.base) : in_vgprs(sum.base);
  }
  if (!is_scratch || base.is_vgpr()) return {to_vgpr(base), {}, offset};
  return {{}, base.is_constant(0) ? mir::absent : in_register(base), offset};
}

Selector::Address Selector::address_of(Value value) {
  const isa::Format format = format_of(in_[value].op);
  if (format == isa::Format::Scratch) return local_address(value, max_flat_offset);
  return format == isa::Format::Global ? global_address(value) : buffer_address(value);
}

mir::Instruction& Selector::emit_access(Value value, Op buffer_op, Operand result, Address address, Operand data) {
  const isa::Format format = format_of(in_[value].op);
  const bool is_buffer = format == isa::Format::Mubuf;
  const Op op = is_buffer ? buffer_op : isa::find_op(format, isa::info(buffer_op).code).value();
  std::array operands = {address.vector, address.scalar, mir::absent, data};
  if (is_buffer) operands = {in_sgprs(source(value, 0)), address.vector, address.scalar, data};
  mir::Instruction& instruction =
      b_.emit(op, {&result, result.is_absent() ? 0U : 1U}, std::span(operands).first(isa::info(op).source_count));
  instruction.mods.offset = address.offset;
  instruction.mods.offen = is_buffer && !address.vector.is_absent();
  mark_access(instruction, value, format == isa::Format::Scratch ? mir::storage::scratch : mir::storage::global);
  return instruction;
}

void Selector::scalar_load(Value value) {
  constexpr std::array from_address = {Op::s_load_dword, Op::s_load_dwordx2, Op::s_load_dwordx4, Op::s_load_dwordx8,
                                       Op::s_load_dwordx16};
  constexpr std::array from_buffer = {Op::s_buffer_load_dword, Op::s_buffer_load_dwordx2, Op::s_buffer_load_dwordx4,
                                      Op::s_buffer_load_dwordx8, Op::s_buffer_load_dwordx16};
  constexpr int64_t limit = max_scalar_offset - 64;
  const ir::Instr& instr = in_[value];
  Value base = source(value, 0);
  opt::Sum sum{ir::no_value, instr.imm};
  if (instr.op != IrOp::LoadGlobal) {
    sum = split_offset(in_, source(value, 1), instr.imm, limit, false);
  } else if (const opt::Sum whole = opt::split_sum(in_, base);
             whole.base != ir::no_value && whole.constant >= 0 && whole.constant <= limit) {
    base = whole.base;
    sum.constant += whole.constant;
  }
  Operand offset = sum.base == ir::no_value ? mir::absent : in_register(in_sgprs(sum.base));
  if (sum.constant > limit) {
    const Operand far = constant(std::exchange(sum.constant, 0));
    offset = offset.is_absent() ? in_register(far) : salu(Op::s_add_i32, {offset, far});
  }
  const Operand memory = in_register(in_sgprs(base));
  const bool is_buffer = instr.op == IrOp::LoadBuffer;
  const unsigned count = instr.type.bytes() / 4;
  std::vector<Operand> parts;
  while (parts.size() < count) {
    // Only a buffer checks its bounds, so only there may a load read past what is wanted.
    const unsigned left = count - parts.size();
    const bool rounds_up = is_buffer && std::popcount(left) > 1 && std::bit_ceil(left) - left < 4;
    const unsigned size = rounds_up ? std::bit_ceil(left) : std::bit_floor(left);
    const Op op = (is_buffer ? from_buffer : from_address)[std::countr_zero(size)];
    const Temp loaded = b_.value(op, mir::sgprs(size), {memory, offset});
    b_.last().mods.offset = static_cast<int32_t>(sum.constant + 4 * parts.size());
    b_.last().mods.glc = b_.last().mods.dlc = (instr.flags & ir::flag::uncached) != 0;
    b_.last().padded = instr.op == IrOp::LoadConstant && instr.aux == ir::padded_load && count == 4;
    if (size == count) return define(value, loaded);
    split_into(loaded, parts);
  }
  define_parts(value, std::span(parts).first(count));
}

void Selector::vector_access(Value value) {
  const ir::Instr& instr = in_[value];
  Address address = address_of(value);
  if (instr.type == ir::no_type) {
    const Value data = in_.operands(value).back();
    emit_access(value, store_forms.at(size_index(in_[data].type.bytes())), {}, address, in_vgprs(data));
    return;
  }
  std::vector<Operand> parts;
  for (unsigned done = 0; done < instr.type.bytes(); done += 16, address.offset += 16) {
    const unsigned bytes = std::min(instr.type.bytes() - done, 16U);
    const Temp loaded = b_.temp(mir::vgprs((bytes + 3) / 4));
    emit_access(value, load_forms[size_index(bytes)], loaded, address, {});
    if (bytes == instr.type.bytes()) return define(value, loaded);
    split_into(loaded, parts);
  }
  define_parts(value, parts);
}

// LDS needs each access aligned to its size, but has forms that move two elements at once.
void Selector::shared_access(Value value) {
  const ir::Instr& instr = in_[value];
  const bool stores = instr.type == ir::no_type;
  const Value data = in_.operands(value).back();
  const unsigned total = (stores ? in_[data].type : instr.type).bytes();
  const opt::Sum sum = opt::split_sum(in_, source(value, 0));
  const uint64_t low_bits =
      (sum.base == ir::no_value ? 0 : ir::possible_bits(in_, sum.base)) | (sum.constant + instr.imm);
  const unsigned alignment = std::max({1U << std::countr_zero(low_bits | 16), instr.aux, 4U});
  const Address address = local_address(value, max_shared_offset - 16);
  std::vector<Operand> parts;
  for (unsigned done = 0; done < total;) {
    const int32_t offset = address.offset + static_cast<int32_t>(done);
    const unsigned element = alignment >= 16 ? total : std::min({alignment, std::bit_floor(total - done)});
    const bool pairs = 2 * element <= total - done && offset % element == 0 && offset / element < max_paired_offset;
    const unsigned dwords = (element + 3) / 4;
    Op op = (stores ? shared_stores : shared_loads).at(size_index(element));
    if (pairs && stores) op = element == 8 ? Op::ds_write2_b64 : Op::ds_write2_b32;
    if (pairs && !stores) op = element == 8 ? Op::ds_read2_b64 : Op::ds_read2_b32;
    if (stores && pairs) {
      b_.emit(op, {}, {address.vector, in_vgprs(data, done / 4, dwords), in_vgprs(data, done / 4 + dwords, dwords)});
    } else if (stores) {
      b_.emit(op, {}, {address.vector, in_vgprs(data, done / 4, dwords)});
    } else {
      b_.value(op, mir::vgprs(pairs ? 2 * dwords : dwords), {address.vector});
    }
    mir::Instruction& access = b_.last();
    access.mods.offset = pairs ? offset / static_cast<int32_t>(element) : offset;
    access.mods.offset1 = pairs ? access.mods.offset + 1 : 0;
    mark_access(access, value, mir::storage::shared);
    done += pairs ? 2 * element : element;
    if (!stores && done == total && parts.empty()) return define(value, access.result());
    if (!stores) split_into(access.result(), parts);
  }
  if (!stores) define_parts(value, parts);
}

Operand Selector::atomic_data(Value data, Value compare) {
  if (compare == ir::no_value) return in_vgprs(data);
  return b_.create_vector(mir::vgprs(2 * get(data).dwords()), std::array{get(data), get(compare)});
}

void Selector::atomic(Value value) {
  const ir::Instr& instr = in_[value];
  const bool compares = static_cast<ir::AtomicOp>(instr.aux) == ir::AtomicOp::CompareSwap;
  const Value compare = compares ? in_.operands(value).back() : ir::no_value;
  const Value data = source(value, instr.operand_count - (compares ? 2 : 1));
  const bool wide = in_[data].type == ir::b64;
  const AtomicForms& forms = atomic_forms[instr.aux];
  const bool is_shared = instr.op == IrOp::AtomicShared;
  const bool returns = uses_[value] != 0 || (is_shared && forms.shared[wide] == Op::none);
  const Op op = (!is_shared ? forms.buffer : returns ? forms.shared_returning : forms.shared)[wide];
  if (op == Op::none || in_[data].type.bits < 32)
    throw Unsupported("this atomic operation on {}-bit floats", in_[data].type.bits);
  const Operand result = returns ? Operand(b_.temp(wide ? mir::v2 : mir::v1)) : mir::absent;
  if (is_shared) {
    const Address address = local_address(value, max_shared_offset);
    std::vector<Operand> operands = {address.vector, in_vgprs(data)};
    if (compares) operands.insert(operands.begin() + 1, in_vgprs(compare));
    b_.emit(op, {&result, returns ? 1U : 0U}, operands).mods.offset = address.offset;
    mark_access(b_.last(), value, mir::storage::shared);
  } else {
    const bool is_texel = instr.op == IrOp::AtomicTexel;
    const Address address = is_texel ? Address{in_vgprs(source(value, 1)), constant(0)} : address_of(value);
    isa::Modifiers& mods = emit_access(value, op, result, address, atomic_data(data, compare)).mods;
    mods.glc = returns;
    if (is_texel) std::swap(mods.offen, mods.idxen);
  }
  if (returns) define(value, result);
}

void Selector::formatted_access(Value value) {
  constexpr std::array<std::array<Op, 4>, 3> forms = {{
      {Op::tbuffer_load_format_x, Op::tbuffer_load_format_xy, Op::tbuffer_load_format_xyz,
       Op::tbuffer_load_format_xyzw},
      {Op::buffer_load_format_x, Op::buffer_load_format_xy, Op::buffer_load_format_xyz, Op::buffer_load_format_xyzw},
      {Op::buffer_store_format_x, Op::buffer_store_format_xy, Op::buffer_store_format_xyz,
       Op::buffer_store_format_xyzw},
  }};
  const ir::Instr& instr = in_[value];
  const bool stores = instr.op == IrOp::StoreTexel;
  const Operand data = stores ? in_vgprs(source(value, 2)) : mir::absent;
  const Operand result = stores ? mir::absent : Operand(b_.temp(mir::vgprs(instr.type.count)));
  const Op op = forms[instr.op == IrOp::LoadTyped ? 0 : stores ? 2 : 1].at((stores ? data : result).dwords() - 1);
  const uint32_t excess = instr.imm & ~max_buffer_offset;
  const Address address{in_vgprs(source(value, 1)), excess == 0 ? constant(0) : in_register(constant(excess)),
                        static_cast<int32_t>(instr.imm - excess)};
  isa::Modifiers& mods = emit_access(value, op, result, address, data).mods;
  std::swap(mods.offen, mods.idxen);
  if (instr.op == IrOp::LoadTyped) mods.format = instr.aux;
  if (!stores) define(value, result);
}

}  // namespace fossilstat::builtin::select
