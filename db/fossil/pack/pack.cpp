#include "db/fossil/pack/pack.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "core/error.h"
#include "core/process.h"
#include "core/text.h"
#include "db/fossil/archive_limits.h"
#include "db/fossil/pack/pipelines.h"
#include "db/fossil/pack/stand_ins.h"

namespace fossilstat {
namespace {

constexpr std::array<std::string_view, 14> stage_extensions = {
    "vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall"};

// What a name such as blur.frag, blur.frag.glsl, blur.frag.spv, blur.spv or blur/frag.spv says.
struct ShaderFile {
  Path path;
  std::string base;
  std::string stage;
  bool is_spirv = false;

  explicit ShaderFile(const Path& file) : path(file), base(file.filename()) {
    is_spirv = strip("spv");
    if (!is_spirv) strip("glsl");
    for (const std::string_view extension : stage_extensions) {
      if (is_spirv && to_lower(base) == extension) base = folder().filename().string() + "." + base;
      if (stage.empty() && strip(extension)) stage = extension;
    }
  }

  bool is_shader() const { return is_spirv || !stage.empty(); }
  Path folder() const { return std::filesystem::weakly_canonical(std::filesystem::absolute(path).parent_path()); }

 private:
  bool strip(std::string_view extension) {
    if (!to_lower(base).ends_with("." + std::string(extension))) return false;
    base.resize(base.size() - extension.size() - 1);
    return true;
  }
};

std::vector<ShaderFile> shader_files_at(const Path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const bool is_folder = fs::is_directory(fs::status(path, error));
  if (error) throw Error("cannot read {}: {}", path.string(), error.message());
  if (!is_folder) {
    if (ShaderFile(path).is_shader()) return {ShaderFile(path)};
    throw Error("{}: cannot tell its stage; name it like x.vert, x.frag or x.comp, or x.spv for SPIR-V", path.string());
  }
  std::vector<ShaderFile> files;
  for (fs::recursive_directory_iterator next(path, error), end; !error && next != end; next.increment(error)) {
    const ShaderFile file(next->path());
    if (!file.is_shader() || next->is_directory()) continue;
    // SPIR-V beside its source may be stale.
    if (file.is_spirv && !file.stage.empty() && fs::exists(Path(file.path).replace_extension())) continue;
    files.push_back(file);
  }
  if (error) throw Error("cannot read {}: {}", path.string(), error.message());
  if (files.empty()) throw Error("{}: no GLSL or SPIR-V files in this folder", path.string());
  return files;
}

std::string compile_glsl(const ShaderFile& file, const PackOptions& options) {
  const TemporaryFolder scratch;
  const Path output = scratch / "shader.spv";
  Command command{
      .arguments = {"glslangValidator", "--quiet", "--target-env", "vulkan1.2", "-S", file.stage, "-o", output},
      .merge_output = true};
  for (const std::string& definition : options.definitions) command.arguments.push_back("-D" + definition);
  for (const std::string& folder : options.include_folders) command.arguments.push_back("-I" + folder);
  // A name that starts with a dash would be taken for an option.
  command.arguments.push_back(file.path.string().starts_with('-') ? "." / file.path : file.path);
  CommandResult result;
  try {
    result = run_command(command);
  } catch (const Error& error) {
    throw Error("{}: compiling GLSL needs glslangValidator, from the package glslang-tools: {}", file.path.string(),
                error.what());
  }
  if (result.status != 0) throw Error("{} does not compile:\n{}", file.path.string(), trim(result.out));
  return read_file(output);
}

pack::Shader read_shader(const ShaderFile& file, const PackOptions& options) {
  if (std::filesystem::file_size(file.path) > archive_limits::spirv_bytes) {
    throw Error("{}: larger than the limit of {} MiB", file.path.string(),
                archive_limits::spirv_bytes / archive_limits::mebibyte);
  }
  const std::string bytes = file.is_spirv ? read_file(file.path) : compile_glsl(file, options);
  if (bytes.empty() || bytes.size() % 4 != 0) throw Error("{}: not SPIR-V", file.path.string());
  pack::Shader shader{file.path, std::vector<uint32_t>(bytes.size() / 4)};
  std::memcpy(shader.code.data(), bytes.data(), bytes.size());
  try {
    shader.reflection = pack::reflect(shader.code);
  } catch (const Error& error) {
    throw Error("{}: {}", file.path.string(), error.what());
  }
  return shader;
}

void add_stand_ins(std::vector<pack::Shader>& shaders, const PackOptions& options) {
  while (const std::optional<pack::StandIn> missing = pack::next_stand_in(shaders, options.completes_pipelines)) {
    const TemporaryFolder scratch;
    const Path path = scratch / ("generated." + missing->extension);
    write_file(path, missing->text);
    shaders.push_back(read_shader(ShaderFile(path), {}));
  }
}

// Replayers switch mesh shaders off unless the record asks for them.
void add_pack_application(ArchiveWriter& writer, VkShaderStageFlags stages, VkShaderStageFlags multiview_stages) {
  VkPhysicalDeviceMeshShaderFeaturesEXT mesh{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
      .taskShader = (stages & VK_SHADER_STAGE_TASK_BIT_EXT) != 0,
      .meshShader = (stages & VK_SHADER_STAGE_MESH_BIT_EXT) != 0,
      .multiviewMeshShader = (multiview_stages & VK_SHADER_STAGE_MESH_BIT_EXT) != 0};
  writer.add_application(
      {.pApplicationName = "fossilstat", .pEngineName = "fossilstat", .apiVersion = VK_API_VERSION_1_3},
      {.pNext = mesh.meshShader ? &mesh : nullptr});
}

}  // namespace

PackedArchive pack_shaders(std::span<const Path> paths, const PackOptions& options) {
  std::map<std::pair<std::string, Path>, std::map<Path, ShaderFile>> groups;
  for (const Path& path : paths) {
    for (const ShaderFile& file : shader_files_at(path))
      groups[{file.base, file.folder()}].emplace(file.path.filename(), file);
  }

  ArchiveWriter writer;
  PackedArchive packed;
  VkShaderStageFlags stages = 0;
  VkShaderStageFlags multiview_stages = 0;
  for (const auto& [key, files] : groups) {
    std::vector<pack::Shader> shaders;
    VkShaderStageFlags own_stages = 0;
    bool has_views = false;
    for (const auto& [name, file] : files) {
      shaders.push_back(read_shader(file, options));
      for (const pack::EntryPoint& entry : shaders.back().reflection.entry_points) {
        own_stages |= entry.stage;
        has_views |= entry.reads_view_index;
      }
    }
    stages |= own_stages;
    if (has_views) multiview_stages |= own_stages;
    add_stand_ins(shaders, options);
    for (const PipelineId id : pack::add_pipelines(writer, shaders, key.first))
      packed.pipelines.push_back({id, key.first});
  }
  add_pack_application(writer, stages, multiview_stages);
  packed.bytes = writer.take_bytes();
  return packed;
}

}  // namespace fossilstat
