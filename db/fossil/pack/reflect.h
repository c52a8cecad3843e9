#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace fossilstat::pack {

enum class Scalar : uint8_t { Float, Signed, Unsigned };

// What lies at one location of a stage's interface, or in one input attachment.
struct Slot {
  Scalar scalar = Scalar::Float;
  uint32_t bits = 32;
  uint32_t components = 4;
};

struct Descriptor {
  uint32_t set = 0;
  uint32_t binding = 0;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
  uint32_t count = 1;
};

struct EntryPoint {
  std::string name;
  VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
  std::map<uint32_t, Slot> inputs;          // by location. Where a stage sees several vertices, those of one
  std::map<uint32_t, Slot> outputs;         // of a fragment or a tessellation control stage only
  std::map<uint32_t, Slot> patch_varyings;  // that a tessellation stage gives or takes
  bool has_second_source = false;           // for dual-source blending
  bool reads_view_index = false;
  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;  // that a geometry stage takes
  uint32_t patch_size = 0;                                             // that a tessellation control stage gives
};

// What a module asks of a pipeline.
struct Reflection {
  std::vector<EntryPoint> entry_points;
  std::vector<Descriptor> descriptors;
  std::map<uint32_t, Slot> input_attachments;  // by index
  uint32_t push_constant_bytes = 0;
};

// The number of descriptors given to an array that has no size.
inline constexpr uint32_t unsized_descriptor_count = 256;

// Throws Error, with the cause but no file name, for malformed SPIR-V.
Reflection reflect(std::span<const uint32_t> code);

}  // namespace fossilstat::pack
