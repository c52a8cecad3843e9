#include "compiler/builtin/spirv/float_controls.h"

#include "compiler/builtin/spirv/additions.h"

// SPIR-V has seven freedoms. An operation that has them all is free, and any other is exact. An exact one keeps two of
// them apart, AllowContract and NSZ, because the code that DXVK writes for Direct3D 9 is much shorter with those.
namespace fossilstat::builtin::spirv {
namespace {

constexpr uint32_t special_values =
    uint32_t{spv::FPFastMathModeNotNaNMask} | spv::FPFastMathModeNotInfMask | spv::FPFastMathModeNSZMask;

uint32_t freedoms_in(uint32_t flags) {
  return (flags & spv::FPFastMathModeFastMask) != 0 ? newer::all_fast_math : flags & newer::all_fast_math;
}

size_t width_index(uint32_t bits) {
  require(bits == 16 || bits == 32 || bits == 64, "a float has an unknown width");
  return bits / 32;
}

bool computes_floats(uint32_t opcode) {
  return opcode == spv::OpExtInst || opcode == newer::op_fma ||
         (opcode >= spv::OpConvertFToU && opcode <= spv::OpFwidthCoarse);
}

uint32_t freedoms_of(Context& c, Instruction in) {
  if (c.module.decorations(in[2]).has(spv::DecorationNoContraction)) return 0;
  if (const auto flags = c.module.literal(in[2], spv::DecorationFPFastMathMode)) return freedoms_in(*flags);
  const uint32_t of_any_width = c.fast_math[0] & c.fast_math[1] & c.fast_math[2];
  if (of_any_width == newer::all_fast_math) return of_any_width;
  // A comparison or a conversion follows its operand too.
  const Type& result = c.type(in[1]);
  const uint32_t first_operand = in.opcode() == spv::OpExtInst ? 5 : 3;
  if (result.kind == Kind::Void || first_operand >= in.size()) return of_any_width;
  uint32_t freedoms = newer::all_fast_math;
  for (const Type* type : {&result, &c.type_of(in[first_operand])}) {
    if (type->scalar == Kind::Float) freedoms &= c.fast_math[width_index(type->bits)];
  }
  return freedoms;
}

}  // namespace

bool is_float_control(uint32_t execution_mode) {
  return (execution_mode >= spv::ExecutionModeDenormPreserve && execution_mode <= spv::ExecutionModeRoundingModeRTZ) ||
         execution_mode == spv::ExecutionModeContractionOff || execution_mode == newer::mode_fast_math_default;
}

void read_float_modes(Context& c, Id function) {
  FloatMode& mode = c.info.float_mode;
  c.fast_math.fill(newer::all_fast_math);
  for (const Instruction in : c.module.execution_modes()) {
    if (in[1] != function) continue;
    switch (in[2]) {
      case spv::ExecutionModeDenormFlushToZero:
        // Rewriting x * 1 as x would let a denormal through.
        c.fast_math[width_index(in[3])] &= ~newer::allow_transform;
        [[fallthrough]];
      case spv::ExecutionModeDenormPreserve:
        (in[3] == 32 ? mode.keep_denormals_32 : mode.keep_denormals_16_64) = in[2] == spv::ExecutionModeDenormPreserve;
        (in[3] == 32 ? mode.states_denormals_32 : mode.states_denormals_16_64) = true;
        break;
      case spv::ExecutionModeSignedZeroInfNanPreserve: c.fast_math[width_index(in[3])] &= ~special_values; break;
      case spv::ExecutionModeRoundingModeRTE:
      case spv::ExecutionModeRoundingModeRTZ:
        (in[3] == 32 ? mode.truncate_32 : mode.truncate_16_64) = in[2] == spv::ExecutionModeRoundingModeRTZ;
        (in[3] == 32 ? mode.states_rounding_32 : mode.states_rounding_16_64) = true;
        break;
      case spv::ExecutionModeContractionOff: c.fast_math.fill(0); break;
      default: break;
    }
  }
}

void read_fast_math_defaults(Context& c, Id function) {
  bool has_default = false;
  for (const Instruction in : c.module.execution_modes()) {
    if (in[1] != function || in[2] != newer::mode_fast_math_default) continue;
    // Once one width has a default, a width without one has no freedom.
    if (!has_default) c.fast_math.fill(0);
    has_default = true;
    c.fast_math[width_index(c.type(in[3]).bits)] = freedoms_in(c.constant(in[4]));
  }
  const auto preserves = [&](uint32_t bits) { return (~c.fast_math[width_index(bits)] & special_values) != 0; };
  c.info.float_mode.preserve_special_16 = preserves(16);
  c.info.float_mode.preserve_special_32 = preserves(32);
  c.info.float_mode.preserve_special_64 = preserves(64);
}

void set_float_freedom(Context& c, Instruction in) {
  const uint32_t freedoms = computes_floats(in.opcode()) ? freedoms_of(c, in) : newer::all_fast_math;
  c.b.exact = freedoms != newer::all_fast_math;
  c.leeway = 0;
  if (c.b.exact && (freedoms & newer::allow_contract) != 0) c.leeway |= ir::flag::contracts;
  if (c.b.exact && (freedoms & spv::FPFastMathModeNSZMask) != 0) c.leeway |= ir::flag::either_zero;
}

}  // namespace fossilstat::builtin::spirv
