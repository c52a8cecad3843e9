#include "compiler/vulkan/radv/code.h"

#include <algorithm>

#include "compiler/vulkan/radv/record.h"
#include "core/error.h"
#include "core/text.h"
#include "core/wire.h"

namespace fossilstat::vulkan::radv {
namespace {

using rdna::HardwareStage;

constexpr std::string_view rdna2_gpus[] = {"navi21",  "navi22",    "navi23",           "navi24",
                                           "vangogh", "rembrandt", "raphael_mendocino"};

uint32_t number_named(const ShaderStats& shader, std::string_view name) {
  const auto found = std::ranges::find(shader.statistics, name, &Statistic::name);
  const uint64_t* number = found != shader.statistics.end() ? std::get_if<uint64_t>(&found->value) : nullptr;
  if (number == nullptr) throw Unsupported("the driver does not report '{}', by which its code is checked", name);
  return static_cast<uint32_t>(*number);
}

// Only a primitive shader asks for room for its primitives, or exports them.
bool is_primitive_shader(std::span<const uint32_t> code) {
  constexpr uint32_t signs[] = {0xbf900009, 0xf8000941};  // s_sendmsg gs_alloc_req; exp prim done
  return std::ranges::find_first_of(code, signs) != code.end();
}

HardwareStage hardware_stage(const ShaderStats& shader, VkShaderStageFlags stages, std::span<const uint32_t> code) {
  if ((stages & (VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_TASK_BIT_EXT)) != 0) return HardwareStage::Compute;
  if ((stages & VK_SHADER_STAGE_FRAGMENT_BIT) != 0) return HardwareStage::Fragment;
  if ((stages & VK_SHADER_STAGE_MESH_BIT_EXT) != 0) return HardwareStage::Mesh;
  if ((stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) != 0) return HardwareStage::Hull;
  if ((stages & VK_SHADER_STAGE_GEOMETRY_BIT) != 0) {
    const bool is_copy = to_lower(shader.executable).find("copy") != std::string::npos;
    return is_copy ? HardwareStage::Vertex : HardwareStage::Primitive;
  }
  if ((stages & VK_SHADER_STAGE_ALL_GRAPHICS) == 0) return HardwareStage::Ray;
  return is_primitive_shader(code) ? HardwareStage::Primitive : HardwareStage::Vertex;
}

// The fields are those of SPI_SHADER_PGM_RSRC1 and 2, and of their COMPUTE_PGM twins.
void take_registers(const Record& record, rdna::Binary& binary) {
  const bool is_dispatched = binary.stage == HardwareStage::Compute || binary.stage == HardwareStage::Ray;
  const auto has_bit = [](uint32_t word, unsigned bit) { return (word >> bit & 1) != 0; };
  binary.float_mode = record.rsrc1 >> 12 & 0xff;
  binary.user_sgprs = (record.rsrc2 >> 1 & 0x1f) | (!is_dispatched && has_bit(record.rsrc2, 27) ? 32 : 0);
  binary.compute_sgprs = is_dispatched ? record.rsrc2 >> 7 & 0xf : 0;
  binary.pixel_inputs = static_cast<uint16_t>(record.inputs_addressed);
  switch (binary.stage) {
    case HardwareStage::Compute:
    case HardwareStage::Ray: binary.spans_compute_units = has_bit(record.rsrc1, 29); break;
    case HardwareStage::Hull: binary.spans_compute_units = has_bit(record.rsrc1, 26); break;
    case HardwareStage::Primitive:
    case HardwareStage::Mesh: binary.spans_compute_units = has_bit(record.rsrc1, 27); break;
    case HardwareStage::Fragment:
    case HardwareStage::Vertex: binary.spans_compute_units = false; break;
  }
  binary.interface = WireWriter()
                         .text(record.info)
                         .number(record.inputs_enabled)
                         .number(record.inputs_addressed)
                         .number(binary.user_sgprs)
                         .number(binary.compute_sgprs)
                         .take();
}

}  // namespace

bool gives_code(const CompilerInfo& compiler) {
  return compiler.family == "radv" && std::ranges::count(rdna2_gpus, compiler.gpu) != 0;
}

std::string code_of(const ShaderStats& shader, VkShaderStageFlags stages, const StageSetup& setup,
                    std::span<const std::string> data) {
  if (shader.subgroup_size != 32 && shader.subgroup_size != 64) throw Unsupported("its wave size is unknown");
  const Wanted wanted{.code_bytes = number_named(shader, "Code size"),
                      .hash = number_named(shader, "Hash"),
                      .sgprs = number_named(shader, "SGPRs"),
                      .vgprs = number_named(shader, "VGPRs"),
                      .scratch_bytes = number_named(shader, "Scratch size"),
                      .wave_size = shader.subgroup_size,
                      .is_fragment = (stages & VK_SHADER_STAGE_FRAGMENT_BIT) != 0};
  std::optional<Record> record;
  for (size_t i = 0; i < data.size() && !record; ++i) record = find_record(data[i], wanted);

  rdna::Binary binary;
  binary.words = record ? std::move(record->words) : words_in_listing(shader.assembly(), wanted);
  if (binary.words.empty()) throw Unsupported("its code is in none of the driver's binaries, cache and listing");
  binary.code_dwords = wanted.code_bytes / sizeof(uint32_t);
  binary.stage = hardware_stage(shader, stages, std::span(binary.words).first(binary.code_dwords));
  binary.evaluates_patches = (stages & VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT) != 0;
  binary.attributes_in_registers = (stages & VK_SHADER_STAGE_VERTEX_BIT) != 0 && !setup.knows_vertex_input;
  binary.wave_size = wanted.wave_size;
  binary.vgpr_count = wanted.vgprs;
  binary.scratch_bytes_per_lane = wanted.scratch_bytes / wanted.wave_size;
  if (binary.stage == HardwareStage::Compute || binary.stage == HardwareStage::Mesh) {
    const auto size = setup.workgroup_sizes.find(stages);
    if (size == setup.workgroup_sizes.end()) throw Unsupported("its workgroup's size is computed from constants");
    binary.workgroup_size = size->second;
  }
  if (binary.stage == HardwareStage::Hull) {
    binary.input_vertices = setup.drawn_vertices;
    binary.output_vertices = setup.patch_vertices;
  }
  if ((stages & VK_SHADER_STAGE_GEOMETRY_BIT) != 0) binary.output_vertices = setup.emitted_vertices;
  if (binary.stage == HardwareStage::Compute) binary.shared_bytes = number_named(shader, "LDS size");
  if (record) take_registers(*record, binary);
  return rdna::pack(binary);
}

void borrow_launch(rdna::Binary& listed, const rdna::Binary& known) {
  listed.float_mode = known.float_mode;
  listed.user_sgprs = known.user_sgprs;
  listed.compute_sgprs = known.compute_sgprs;
  listed.pixel_inputs = known.pixel_inputs;
  listed.spans_compute_units = known.spans_compute_units;
  listed.interface = known.interface;
}

}  // namespace fossilstat::vulkan::radv
