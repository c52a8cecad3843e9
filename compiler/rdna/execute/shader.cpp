#include "compiler/rdna/execute/shader.h"

namespace fossilstat::rdna {
namespace {

constexpr uint32_t max_code_dwords = 1 << 18, max_invocations = 1024, max_scratch_bytes = 4 << 20;

std::span<const uint32_t> checked_code(const Binary& binary) {
  if (binary.stage >= HardwareStage::Ray) throw Error("it is a ray tracing shader");
  if ((binary.wave_size != 32 && binary.wave_size != 64) || binary.code_dwords > binary.words.size() ||
      binary.vgpr_count > 256 || binary.user_sgprs > 32 || binary.output_vertices > 1024 || binary.input_vertices > 32)
    throw Error("its launch is not one of the hardware's");
  if (binary.code_dwords > max_code_dwords) throw Error("it has more than 1 MiB of code");
  uint64_t invocations = 1;
  for (const uint32_t size : binary.workgroup_size) invocations *= std::min(size, max_invocations + 1);
  if (invocations == 0 || invocations > max_invocations) throw Error("its workgroup is not one of the hardware's");
  if (uint64_t{binary.scratch_bytes_per_lane} * std::max<uint64_t>(invocations, 128) > max_scratch_bytes)
    throw Error("its workgroup has more than 4 MiB of scratch memory");
  return std::span(binary.words).first(binary.code_dwords);
}

}  // namespace

Shader::Shader(const Binary& source)
    : binary(source), program(checked_code(source), source.wave_size), uses(find_uses(program)) {
  bool permutes = false;
  for (const auto& step : program.steps()) {
    const isa::OpInfo& op = isa::info(step.instruction.op);
    has_barrier |= step.instruction.op == isa::Op::s_barrier;
    has_shared_memory |= op.format == isa::Format::Ds && !step.instruction.mods.gds &&
                         op.has(isa::flag::loads | isa::flag::stores | isa::flag::atomic);
    permutes |= step.instruction.op == isa::Op::ds_bpermute_b32;
  }
  program.float_mode.set_rounding(binary.float_mode);
  program.float_mode.set_denormals(binary.float_mode >> 4);
  program.vgpr_count = binary.vgpr_count;
  // They carry a permutation from one half of the wave to the other.
  program.has_shared_vgprs = permutes && binary.wave_size == 64;
  program.shared_bytes = std::min(binary.shared_bytes, 65536U);
  program.scratch_bytes_per_lane = binary.scratch_bytes_per_lane;
  program.spans_compute_units = binary.spans_compute_units;
}

}  // namespace fossilstat::rdna
