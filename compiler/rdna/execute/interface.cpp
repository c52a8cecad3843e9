#include "compiler/rdna/execute/interface.h"

#include <algorithm>

namespace fossilstat::rdna {
namespace {

// The targets and channels that the code exports, and the attributes that it reads.
std::set<uint32_t> ports_of(const Shader& shader) {
  std::set<uint32_t> ports;
  for (const auto& step : shader.program.steps()) {
    const isa::Modifiers& mods = step.instruction.mods;
    const isa::OpInfo& op = isa::info(step.instruction.op);
    const bool is_named = !shader.binary.varyings.empty();
    if (op.format == isa::Format::Exp && mods.mask != 0 && !(is_named && mods.target >= isa::export_target::param0))
      ports.insert(1 << 24 | mods.target << 8 | mods.compressed << 4 | mods.mask);
    const unsigned dword = 4 * mods.attribute + mods.channel;
    if (isa::interpolates(op))
      ports.insert(dword < shader.binary.varyings.size() ? shader.binary.varyings[dword] : dword);
    if (step.instruction.op == isa::Op::s_setpc_b64) ports.insert(2 << 24);
  }
  return ports;
}

std::vector<Use> argument_uses(const Shader& shader) {
  std::vector<Use> uses;
  for (const isa::Reg reg : arguments_read(shader)) uses.push_back(shader.uses.at_start[reg.code]);
  return uses;
}

bool uses_rings(const Binary& binary) {
  return binary.stage == HardwareStage::Hull || binary.stage == HardwareStage::Mesh || binary.evaluates_patches;
}

}  // namespace

bool have_same_interface(const Binary& before, const Binary& after) {
  const auto launch_of = [](const Binary& binary) {
    return std::tie(binary.interface, binary.stage, binary.wave_size, binary.user_sgprs, binary.compute_sgprs,
                    binary.pixel_inputs, binary.workgroup_size, binary.attributes_in_registers, binary.arguments,
                    binary.varyings);
  };
  return launch_of(before) == launch_of(after);
}

std::string interface_change(const Run& before, const Run& after) {
  const Binary &old = before.shader.binary, &now = after.shader.binary;
  if (old.wave_size != now.wave_size) return "the wave size changed";
  if (old.stage != now.stage || old.workgroup_size != now.workgroup_size)
    return "it runs as another stage or workgroup";
  if (ports_of(before.shader) != ports_of(after.shader)) return "its inputs or outputs changed";
  if (!old.arguments.empty())
    return uses_rings(old) && old.interface != now.interface ? "the layout of its patches may have changed" : "";
  if (argument_uses(before.shader) != argument_uses(after.shader) || old.pixel_inputs != now.pixel_inputs ||
      old.attributes_in_registers || now.attributes_in_registers)
    return "its arguments changed";
  if (before.world.descriptor_places != after.world.descriptor_places) return "its descriptors moved";
  return uses_rings(old) ? "the layout of its patches may have changed" : "";
}

}  // namespace fossilstat::rdna
