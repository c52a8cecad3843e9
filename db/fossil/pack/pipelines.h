#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/file.h"
#include "db/fossil/archive.h"
#include "db/fossil/pack/reflect.h"
#include "db/fossil/writer.h"

namespace fossilstat::pack {

inline constexpr VkShaderStageFlags graphics_stages =
    VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;

struct Shader {
  Path path;
  std::vector<uint32_t> code;
  Reflection reflection;
};

// Writes the pipelines that the shaders of one base name form: one for each compute entry point, one for all the
// graphics stages and one for all the ray tracing stages. Throws Error, naming a file, when they do not fit together.
std::vector<PipelineId> add_pipelines(ArchiveWriter& writer, const std::vector<Shader>& shaders,
                                      const std::string& label);

}  // namespace fossilstat::pack
