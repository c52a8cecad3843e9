#include "compiler/builtin/abi/stage.h"

#include <vulkan/vulkan_core.h>

namespace fossilstat::builtin {
namespace {

struct StageRow {
  std::string_view name;
  VkShaderStageFlagBits bit;
};

constexpr std::array<StageRow, all_stages.size()> stage_rows = {{
    {"vertex", VK_SHADER_STAGE_VERTEX_BIT},
    {"tessellation control", VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
    {"tessellation evaluation", VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
    {"geometry", VK_SHADER_STAGE_GEOMETRY_BIT},
    {"task", VK_SHADER_STAGE_TASK_BIT_EXT},
    {"mesh", VK_SHADER_STAGE_MESH_BIT_EXT},
    {"fragment", VK_SHADER_STAGE_FRAGMENT_BIT},
    {"compute", VK_SHADER_STAGE_COMPUTE_BIT},
}};

}  // namespace

std::string_view name_of(Stage stage) { return stage_rows[static_cast<size_t>(stage)].name; }

std::string_view word_for(Stage stage) { return name_of(stage).substr(name_of(stage).find(' ') + 1); }

std::optional<Stage> stage_for(std::string_view word) {
  for (const Stage stage : all_stages) {
    if (word_for(stage) == word) return stage;
  }
  return std::nullopt;
}

uint32_t vulkan_bit_of(Stage stage) { return stage_rows[static_cast<size_t>(stage)].bit; }

}  // namespace fossilstat::builtin
