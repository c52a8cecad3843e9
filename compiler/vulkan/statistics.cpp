#include "compiler/vulkan/statistics.h"

#include <algorithm>
#include <cstring>

#include "compiler/spirv_listing.h"
#include "compiler/vulkan/pipeline_info.h"
#include "compiler/vulkan/radv/code.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

using Representation = VkPipelineExecutableInternalRepresentationKHR;

// The elements that one of the extension's three queries gives for `subject`.
template <class Element, class Subject>
std::vector<Element> ask_driver(const Device& device, VkResult (*query)(VkDevice, const Subject*, uint32_t*, Element*),
                                const Subject& subject, VkStructureType type) {
  return enumerate(Element{type}, [&](uint32_t* count, Element* found) {
    const VkResult result = query(device.handle(), &subject, count, found);
    if (result < 0) expect_success(result, "the query for statistics");
  });
}

Value value_of(const VkPipelineExecutableStatisticKHR& statistic) {
  switch (statistic.format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: return statistic.value.b32 != VK_FALSE;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR: return statistic.value.i64;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR: return statistic.value.u64;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR: return statistic.value.f64;
    default: throw CompileError("the driver's statistic '{}' has an unknown format", statistic.name);
  }
}

bool is_text(const Representation& form) { return form.isText != VK_FALSE && form.dataSize > 1; }

// Drivers list their forms of a shader from first to last, and most call the machine code's "assembly".
const Representation* closest_to_machine_code(const std::vector<Representation>& forms) {
  const Representation* best = nullptr;
  for (const Representation& form : forms) {
    if (!is_text(form)) continue;
    best = &form;
    if (to_lower(form.name).find("assembly") != std::string::npos) break;
  }
  return best;
}

// "NIR Shader(s)" is nir, "ACO IR" is aco, and "Final NIR" is final-nir.
std::string short_name(std::string_view name) {
  const std::string lower = to_lower(name);
  std::vector<std::string> words;
  for (const std::string_view word : split(lower, ' ')) {
    if (!word.empty() && word != "ir" && !word.starts_with("shader")) words.emplace_back(word);
  }
  return words.empty() ? "ir" : join(words, "-");
}

Listings read_listings(const Device& device, const VkPipelineExecutableInfoKHR& executable, Detail detail) {
  const auto query = VULKAN_FUNCTION(device, vkGetPipelineExecutableInternalRepresentationsKHR);
  auto forms = ask_driver(device, query, executable, VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR);
  const Representation* assembly = closest_to_machine_code(forms);
  Listings listings;
  listings.reserve(forms.size());
  for (Representation& form : forms) {
    if (!is_text(form) || (detail == Detail::Assembly && &form != assembly)) continue;
    listings.push_back(
        {&form == assembly ? assembly_listing : short_name(form.name), std::string(form.dataSize, '\0')});
    form.pData = listings.back().text.data();
  }
  if (listings.empty()) return {};
  auto count = static_cast<uint32_t>(forms.size());
  const VkResult result = query(device.handle(), &executable, &count, forms.data());
  if (result < 0) expect_success(result, "the query for listings");
  for (Listing& listing : listings) listing.text.resize(std::strlen(listing.text.c_str()));
  return listings;
}

// An executable may hold several stages.
void prepend_spirv(std::span<const StageSource> sources, VkShaderStageFlags stages, Listings& listings) {
  std::string text;
  for (const StageSource& source : sources) {
    if ((source.stage & stages) != 0) text += source.spirv;
  }
  if (!text.empty()) listings.insert(listings.begin(), {spirv_listing, std::move(text)});
}

std::vector<VkPipelineExecutablePropertiesKHR> executables_of(const DriverObject& pipeline) {
  const Device& device = pipeline.device();
  const VkPipelineInfoKHR whole{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                .pipeline = static_cast<VkPipeline>(pipeline.handle())};
  return ask_driver(device, VULKAN_FUNCTION(device, vkGetPipelineExecutablePropertiesKHR), whole,
                    VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR);
}

}  // namespace

std::vector<StageSource> stage_sources(const Pipeline& pipeline) {
  std::vector<StageSource> sources;
  for (const Object* object : pipeline.objects) {
    if (!is_pipeline(object->kind)) continue;
    for (const VkPipelineShaderStageCreateInfo& stage : stages_of(*object)) {
      if (stage.module == VK_NULL_HANDLE) continue;
      const auto& module = object_of(stage.module)->as<VkShaderModuleCreateInfo>();
      sources.push_back({stage.stage, disassemble_spirv({module.pCode, module.codeSize / sizeof(uint32_t)})});
    }
  }
  std::ranges::stable_sort(sources, {}, &StageSource::stage);
  return sources;
}

Outcome collect_statistics(const DriverObject& pipeline, Detail detail, std::span<const StageSource> sources) {
  const Device& device = pipeline.device();
  const CompileTimes& times = pipeline.times();
  Outcome outcome{.wall_ns = times.wall_ns, .duration_ns = times.duration_ns};
  for (const auto& properties : executables_of(pipeline)) {
    const VkPipelineExecutableInfoKHR executable{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                 .pipeline = static_cast<VkPipeline>(pipeline.handle()),
                                                 .executableIndex = static_cast<uint32_t>(outcome.shaders.size())};
    ShaderStats& shader = outcome.shaders.emplace_back();
    shader.executable = properties.name;
    shader.subgroup_size = properties.subgroupSize;
    const auto statistics = ask_driver(device, VULKAN_FUNCTION(device, vkGetPipelineExecutableStatisticsKHR),
                                       executable, VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR);
    shader.statistics.reserve(statistics.size());
    for (const auto& statistic : statistics) shader.statistics.push_back({statistic.name, value_of(statistic)});
    for (const CompileTimes::Stage& stage : times.stages) {
      if ((stage.stage & properties.stages) != 0) shader.duration_ns += stage.duration_ns;
    }
    if (wants_listings(detail)) shader.listings = read_listings(device, executable, detail);
    prepend_spirv(sources, properties.stages, shader.listings);
  }
  return outcome;
}

Outcome collect_code(const DriverObject& pipeline, const StageSetup& setup, bool from_listings) {
  Outcome outcome = collect_statistics(pipeline, from_listings ? Detail::Assembly : Detail::Statistics, {});
  const std::vector<std::string> data = pipeline.driver_data();
  const auto executables = executables_of(pipeline);
  for (size_t index = 0; index < outcome.shaders.size(); ++index) {
    ShaderStats& shader = outcome.shaders[index];
    try {
      shader.code = radv::code_of(shader, executables.at(index).stages, setup, data);
    } catch (const Unsupported& lack) {
      outcome.reason = lack.what();
    }
    shader.listings.clear();
  }
  return outcome;
}

}  // namespace fossilstat::vulkan
