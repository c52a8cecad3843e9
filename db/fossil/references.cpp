#include "db/fossil/references.h"

#include <vulkan/vulkan_core.h>

namespace fossilstat::fossil {
namespace {

void add_reference(References& references, Tag tag, const std::optional<Json>& handle) {
  if (const uint64_t hash = handle ? handle->as_hash() : 0) references.needed.push_back({tag, hash});
}

void add_references(References& references, Tag tag, const Json& owner, std::string_view list) {
  for (const Json& handle : owner.elements_of(list)) add_reference(references, tag, handle);
}

void add_pipeline_references(References& references, Tag tag, const Json& pipeline) {
  add_reference(references, Tag::PipelineLayout, pipeline.find("layout"));
  add_reference(references, Tag::RenderPass, pipeline.find("renderPass"));
  if (const auto stage = pipeline.find("stage")) add_reference(references, Tag::ShaderModule, stage->find("module"));
  for (const Json& stage : pipeline.elements_of("stages")) {
    add_reference(references, Tag::ShaderModule, stage.find("module"));
  }
  if (const auto info = pipeline.find("libraryInfo")) add_references(references, tag, *info, "libraries");
  for (const Json& link : pipeline.elements_of("pNext")) {
    if (link.at("sType").as_signed() == VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR) {
      add_references(references, tag, link, "libraries");
    }
  }
  if (const auto base = pipeline.find("basePipelineHandle")) references.base = base->as_hash();
}

}  // namespace

References references_of(Tag tag, const Json& object) {
  References references;
  if (tag == Tag::SetLayout) {
    for (const Json& binding : object.elements_of("bindings")) {
      add_references(references, Tag::Sampler, binding, "immutableSamplers");
    }
  } else if (tag == Tag::PipelineLayout) {
    add_references(references, Tag::SetLayout, object, "setLayouts");
  } else if (pipeline_type_of(tag)) {
    add_pipeline_references(references, tag, object);
  }
  return references;
}

}  // namespace fossilstat::fossil
