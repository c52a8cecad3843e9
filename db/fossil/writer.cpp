#include "db/fossil/writer.h"

#include <fmt/core.h>

#include <utility>

#include "db/fossil/bytes.h"
#include "db/fossil/encode.h"
#include "db/fossil/json.h"

namespace fossilstat {

void ArchiveWriter::add_application(const VkApplicationInfo& info, const VkPhysicalDeviceFeatures2& features) {
  const std::string payload =
      fmt::format(R"({{"version":{},"applicationInfo":{},"physicalDeviceFeatures":{}}})", version_,
                  fossil::encode(fossil::application_info, &info), fossil::encode(fossil::device_features, &features));
  bytes_ += pack_entry({Tag::Application, digest_of(payload).low}, payload, storage_);
}

const Object& ArchiveWriter::add(ObjectKind kind, const void* create_info, uint64_t hash, std::string_view label) {
  const Tag tag = fossil::tag_of_kind(kind);
  std::string json;
  std::string binary;
  if (kind == ObjectKind::ShaderModule) {
    const auto& module = *static_cast<const VkShaderModuleCreateInfo*>(create_info);
    binary = '\0' + fossil::encode_varints({module.pCode, module.codeSize / 4});
    json = fmt::format(R"({{"varintOffset":0,"varintSize":{},"codeSize":{},"flags":{}}})", binary.size() - 1,
                       module.codeSize, module.flags);
  } else {
    json = fossil::encode(fossil::structure_of(kind), create_info);
  }
  if (pipeline_type_of(tag)) json.insert(1, R"("basePipelineHandle":"0000000000000000","basePipelineIndex":-1,)");

  if (hash == 0) hash = Digester().add(json).add(binary).finish().low;
  const auto [place, is_new] = objects_.try_emplace({tag, hash}, Object{.kind = kind, .hash = hash});
  if (is_new) {
    const std::string_view section =
        kind == ObjectKind::RenderPass2 ? fossil::second_render_pass_section : fossil::section_name(tag);
    // Fossilize passes over members that it does not know.
    const std::string extra = label.empty() ? "" : ",\"label\":" + fossil::json_string(label);
    const std::string text =
        fmt::format(R"({{"version":{},"{}":{{"{:016x}":{}}}{}}})", version_, section, hash, json, extra);
    bytes_ += pack_entry({tag, hash}, text + binary, storage_);
  }
  return place->second;
}

const Object& ArchiveWriter::add_module(std::span<const uint32_t> code, uint64_t hash) {
  const VkShaderModuleCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size_bytes(), .pCode = code.data()};
  return add(ObjectKind::ShaderModule, &info, hash);
}

std::string ArchiveWriter::take_bytes() { return std::exchange(bytes_, {}); }

}  // namespace fossilstat
