#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/builtin/abi/abi.h"
#include "core/heap_mapping.h"

namespace fossilstat::builtin {

struct Specialization {
  uint32_t id = 0;
  uint64_t value = 0;
};

struct StageInput {
  Stage stage = Stage::Compute;
  std::span<const uint32_t> spirv;  // not owned
  std::string entry_point = "main";
  std::vector<Specialization> specializations;
  uint32_t required_subgroup_size = 0;  // 0: the compiler chooses
  bool allows_varying_subgroup_size = false;
  bool uses_heaps = false;                // in place of ProgramInput::sets
  std::span<const HeapMapping> mappings;  // not owned
  Robustness robustness;
};

struct DescriptorBinding {
  uint32_t binding = 0;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  uint32_t count = 1;  // bytes, for an inline uniform block
};

struct SetLayout {
  std::vector<DescriptorBinding> bindings;  // in any order
};

struct VertexAttribute {
  uint32_t location = 0;
  uint32_t binding = 0;
  VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT;
  uint32_t offset = 0;
  bool per_instance = false;
  uint32_t divisor = 1;  // 0: every instance reads the first one's element
};

struct ColourAttachment {
  VkFormat format = VK_FORMAT_UNDEFINED;  // undefined: unused
  uint8_t write_mask = 0xf;
  bool blends = false;  // so alpha may be read though it is not stored
};

// Everything that decides a pipeline's code: a compute stage, or any of its graphics stages. A part that a pipeline
// library leaves open is absent.
struct ProgramInput {
  std::vector<StageInput> stages;  // in the order of the pipeline
  std::vector<SetLayout> sets;

  std::optional<std::vector<VertexAttribute>> vertex_attributes;  // absent: they arrive in VGPRs
  uint32_t patch_vertices = 0;                                    // 0: dynamic
  std::optional<bool> provokes_with_last = false;                 // absent: dynamic
  // Whether the fragment stage may be optimised with the one before it. If not, each keeps its varyings whole and in
  // order of location.
  bool link_stages = true;
  bool feeds_no_fragment_stage = false;  // a whole pipeline that has none: its varyings are unused
  bool may_draw_points = true;           // besides those that a stage makes; otherwise PointSize is unused
  bool multiview = false;                // otherwise ViewIndex is 0

  std::optional<std::vector<ColourAttachment>> colour_attachments;  // absent: each output is exported in 32 bits
  bool dual_source_blend = false;
  bool alpha_to_coverage = false;
  bool sample_shading = false;
  uint32_t samples = 1;  // 0: unknown
};

}  // namespace fossilstat::builtin
