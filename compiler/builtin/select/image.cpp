#include <utility>

#include "compiler/builtin/select/selector.h"
#include "core/error.h"

// Selects image instructions. The opcode says which parts the address has, such as a bias or gradients.
namespace fossilstat::builtin::select {
namespace {

// In the order of ir::AtomicOp.
constexpr std::array image_atomics = {Op::image_atomic_add,     Op::image_atomic_sub,
                                      Op::image_atomic_smin,    Op::image_atomic_umin,
                                      Op::image_atomic_smax,    Op::image_atomic_umax,
                                      Op::image_atomic_and,     Op::image_atomic_or,
                                      Op::image_atomic_xor,     Op::image_atomic_swap,
                                      Op::image_atomic_cmpswap, Op::image_atomic_fmin,
                                      Op::image_atomic_fmax,    Op::none};

// A sampling opcode's code spells its variant: plain, cl, d, d_cl, l, b, b_cl or lz, then compare, then offset.
Op sampling_opcode(Op plain, uint8_t parts) {
  const auto has = [&](uint8_t part) { return (parts & part) != 0 ? 1U : 0U; };
  const unsigned variant = 2 * has(ir::ImageGradient) + 4 * has(ir::ImageLevel) + 5 * has(ir::ImageBias) +
                           7 * has(ir::ImageLevelZero) + has(ir::ImageClamp);
  const unsigned code = isa::info(plain).code + variant + 8 * has(ir::ImageCompare) + 16 * has(ir::ImageOffset);
  return variant < 8 ? isa::find_op(isa::Format::Mimg, code).value_or(Op::none) : Op::none;
}

Op image_opcode(const ir::Instr& instr, uint8_t parts) {
  const bool has_level = (parts & ir::ImageLevel) != 0;
  switch (instr.op) {
    case IrOp::ImageSample: return sampling_opcode(Op::image_sample, parts);
    case IrOp::ImageGather: return sampling_opcode(Op::image_gather4, parts);
    case IrOp::ImageQueryLod: return Op::image_get_lod;
    case IrOp::ImageLoad: return has_level ? Op::image_load_mip : Op::image_load;
    case IrOp::ImageStore: return has_level ? Op::image_store_mip : Op::image_store;
    case IrOp::ImageSize: return Op::image_get_resinfo;
    default: return image_atomics.at(instr.aux);
  }
}

}  // namespace

void Selector::visit_image(Value value) {
  const ir::Instr& instr = in_[value];
  ir::ImageMode mode = ir::ImageMode::unpack(instr.imm);
  ir::Values address = in_.operands(value).subspan(1);
  const auto take = [&] { return std::exchange(address, address.subspan(1))[0]; };
  std::vector<Operand> operands = {in_sgprs(source(value, 0)), {}, {}, {}};
  const bool samples = instr.op <= IrOp::ImageQueryLod;
  const bool is_atomic = instr.op == IrOp::ImageAtomic;
  if (samples) operands[1] = in_sgprs(take());
  if (instr.op == IrOp::ImageStore || is_atomic) {
    const Value data = take();
    const bool compares = is_atomic && static_cast<ir::AtomicOp>(instr.aux) == ir::AtomicOp::CompareSwap;
    operands[3] = atomic_data(data, compares ? take() : ir::no_value);
    if (is_atomic) mode.mask = (1U << operands[3].dwords()) - 1;
  }
  if ((mode.parts & ir::ImageLevel) != 0 && instr.op != IrOp::ImageSize && get(address.back()).is_constant(0)) {
    mode.parts ^= ir::ImageLevel | ir::ImageLevelZero;
    address = address.first(address.size() - 1);
  }
  // The hardware writes a sparse access's last dword only if it fails.
  const bool is_sparse = (mode.parts & ir::ImageSparse) != 0;
  if (is_sparse) operands[3] = b_.create_vector(class_of(value), std::vector(instr.type.count, constant(0)));
  for (const Value dword : address) operands.push_back(in_vgprs(dword));

  const Op op = image_opcode(instr, mode.parts);
  if (op == Op::none) throw Unsupported("this form of {}", info(instr.op).name);
  const bool returns = is_atomic ? uses_[value] != 0 : instr.type != ir::no_type;
  const Operand result = returns ? Operand(b_.temp(class_of(value))) : mir::absent;
  mir::Instruction& instruction = b_.emit(op, {&result, returns ? 1U : 0U}, operands);
  instruction.mods.dim = static_cast<isa::Dim>(mode.dim);
  instruction.mods.mask = mode.mask;
  instruction.mods.tfe = is_sparse;
  instruction.mods.unnormalized = !samples;
  instruction.mods.glc = is_atomic && returns;
  mark_access(instruction, value, mir::storage::global);
  if (returns) define(value, result);
}

}  // namespace fossilstat::builtin::select
