#include "compiler/rdna/execute/interface.h"

#include <algorithm>

#include "compiler/rdna/execute/provenance.h"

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

bool reads_attributes(const Shader& shader) {
  return std::ranges::any_of(shader.program.steps(),
                             [](const auto& step) { return isa::interpolates(isa::info(step.instruction.op)); });
}

// Parameters may be packed in any order, the driver's counters are its own, and a channel that the source leaves
// undefined may be given a value or none.
bool is_up_to_the_driver(const Difference& difference, const Run& before, const Run& after) {
  const Space space = space_of(difference.place);
  if (space == Space::GlobalShared || space == Space::Epilog) return true;
  if (space == Space::Export && dword_of(difference.place) >> thread_bits >= 4 * isa::export_target::param0)
    return true;
  const auto is_open = [&](const Run& run) {
    return run.world.outputs.at(difference.place).byte_mask == 0 || may_be_leftover(run, difference);
  };
  return (space == Space::Export || space == Space::Texel) && (is_open(before) || is_open(after));
}

}  // namespace

bool have_same_interface(const Binary& before, const Binary& after) {
  const auto launch_of = [](const Binary& binary) {
    return std::tie(binary.interface, binary.stage, binary.wave_size, binary.user_sgprs, binary.compute_sgprs,
                    binary.pixel_inputs, binary.workgroup_size, binary.output_vertices, binary.attributes_in_registers,
                    binary.arguments, binary.varyings);
  };
  return launch_of(before) == launch_of(after);
}

std::string interface_change(const Run& before, const Run& after, std::span<const Difference> differences) {
  const Binary &old = before.shader.binary, &now = after.shader.binary;
  if (old.wave_size != now.wave_size) return "the wave size changed";
  if (old.stage != now.stage || old.workgroup_size != now.workgroup_size)
    return "it runs as another stage or workgroup";
  if (ports_of(before.shader) != ports_of(after.shader)) return "its inputs or outputs changed";
  if (!old.arguments.empty())
    return uses_rings(old) && old.interface != now.interface ? "the layout of its patches may have changed" : "";
  // Within one release, a record changes with what the shader uses, such as whether it discards.
  const bool is_one_release = old.interface.size() == now.interface.size();
  if (argument_uses(before.shader) != argument_uses(after.shader) || old.pixel_inputs != now.pixel_inputs ||
      old.attributes_in_registers != now.attributes_in_registers || (old.attributes_in_registers && !is_one_release))
    return "its arguments changed";
  if (before.world.descriptor_places != after.world.descriptor_places) return "its descriptors moved";
  if (uses_rings(old)) return "the layout of its patches may have changed";
  if (old.stage == HardwareStage::Primitive && (before.shader.has_shared_memory || after.shader.has_shared_memory))
    return "the driver's culling may have changed";
  if (is_one_release) return {};
  const bool is_excused =
      !differences.empty() &&
      std::ranges::all_of(differences.first(std::min<size_t>(differences.size(), 256)),
                          [&](const Difference& each) { return is_up_to_the_driver(each, before, after); });
  return is_excused || reads_attributes(before.shader) ? "its inputs or outputs may have moved" : "";
}

}  // namespace fossilstat::rdna
