#include <gtest/gtest.h>
#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <cstring>

#include "compiler/vulkan/feature_choice.h"
#include "compiler/vulkan/pipeline_info.h"
#include "core/tests/support.h"
#include "core/text.h"
#include "core/vulkan_additions.h"
#include "db/fossil/schema.h"

namespace fossilstat::vulkan {
namespace {

constexpr uint32_t main_as_word = 0x6e69616d;

constexpr uint32_t instruction(uint32_t length, SpvOp opcode) { return length << SpvWordCountShift | opcode; }

// The declarations of a shader whose workgroup is 64 wide unless specialization constant 7 says otherwise.
std::vector<uint32_t> shader_words(SpvExecutionModel model) {
  // clang-format off
  return {SpvMagicNumber, 0x10000, 0, 9, 0,
          instruction(2, SpvOpCapability), SpvCapabilityShader,
          instruction(5, SpvOpEntryPoint), model, 1, main_as_word, 0,
          instruction(4, SpvOpDecorate), 3, SpvDecorationSpecId, 7,
          instruction(4, SpvOpDecorate), 5, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize,
          instruction(4, SpvOpSpecConstant), 2, 3, 64,
          instruction(4, SpvOpConstant), 2, 4, 1,
          instruction(6, SpvOpSpecConstantComposite), 6, 5, 3, 4, 4};
  // clang-format on
}

// A graphics and a compute pipeline that a modest device takes. Each case spoils one thing.
struct Scene {
  Scene() {
    support.enabled = {"VK_VERSION_1_0", "VK_VERSION_1_1"};
    VkPhysicalDeviceLimits& limits = support.limits.core;
    limits = {.maxPushConstantsSize = 128,
              .maxBoundDescriptorSets = 4,
              .maxDescriptorSetSamplers = 96,
              .maxDescriptorSetSampledImages = 96,
              .maxVertexInputAttributes = 16,
              .maxVertexInputBindings = 16,
              .maxComputeWorkGroupInvocations = 256,
              .maxComputeWorkGroupSize = {1024, 1024, 64},
              .maxColorAttachments = 4};
    support.limits.subgroup_sizes = {
        .minSubgroupSize = 32, .maxSubgroupSize = 64, .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT};
    support.limits.divisors.maxVertexAttribDivisor = 100;
    support.format_features = [](VkFormat format) { return format == VK_FORMAT_R8_UNORM ? ~0U : 0U; };
  }

  void enable(std::string_view names) {
    for (const std::string_view name : split(names, ' ')) support.enabled.emplace(name);
  }
  void declare(std::vector<uint32_t> words) {
    compute_words.insert(compute_words.begin() + 5, words.begin(), words.end());
  }

  std::string verdict() {
    compute_code.pCode = compute_words.data();
    compute_code.codeSize = compute_words.size() * 4;
    return error_of([&] {
      for (const Object& object :
           {compute_module, pass_object, Object{.kind = ObjectKind::Sampler, .create_info = &sampler},
            Object{.kind = ObjectKind::SetLayout, .create_info = &set_layout}, layout_object,
            Object{.kind = ObjectKind::GraphicsPipeline, .create_info = &graphics},
            Object{.kind = ObjectKind::ComputePipeline, .create_info = &compute}}) {
        check_object(support, object);
      }
    });
  }

  Support support;
  std::vector<uint32_t> compute_words = shader_words(SpvExecutionModelGLCompute);
  std::vector<uint32_t> vertex_words = shader_words(SpvExecutionModelVertex);
  VkShaderModuleCreateInfo compute_code{};
  VkShaderModuleCreateInfo vertex_code{.codeSize = vertex_words.size() * 4, .pCode = vertex_words.data()};
  Object compute_module{.kind = ObjectKind::ShaderModule, .create_info = &compute_code};
  Object vertex_module{.kind = ObjectKind::ShaderModule, .create_info = &vertex_code};

  VkSamplerCreateInfo sampler{};
  VkDescriptorSetLayoutBinding binding{.descriptorType = VK_DESCRIPTOR_TYPE_SAMPLER, .descriptorCount = 96};
  VkDescriptorSetLayoutCreateInfo set_layout{.bindingCount = 1, .pBindings = &binding};
  VkPushConstantRange range{.offset = 64, .size = 64};
  VkPipelineLayoutCreateInfo layout{.pushConstantRangeCount = 1, .pPushConstantRanges = &range};
  Object layout_object{.kind = ObjectKind::PipelineLayout, .create_info = &layout};

  VkAttachmentDescription attachment{.format = VK_FORMAT_R8_UNORM, .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
  VkAttachmentReference colour{};
  VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &colour};
  VkRenderPassCreateInfo pass{
      .attachmentCount = 1, .pAttachments = &attachment, .subpassCount = 1, .pSubpasses = &subpass};
  Object pass_object{.kind = ObjectKind::RenderPass, .create_info = &pass};

  VkVertexInputBindingDivisorDescriptionEXT divisor{.divisor = 2};
  VkPipelineVertexInputDivisorStateCreateInfoEXT divisors{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr, 1, &divisor};
  VkVertexInputAttributeDescription attribute{.location = 15, .format = VK_FORMAT_R8_UNORM};
  VkPipelineVertexInputStateCreateInfo input{.vertexAttributeDescriptionCount = 1,
                                             .pVertexAttributeDescriptions = &attribute};
  VkPipelineRasterizationStateCreateInfo raster{};
  VkDepthBiasRepresentationInfoEXT bias{VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT};
  VkCustomResolveCreateInfoEXT resolve{VK_STRUCTURE_TYPE_CUSTOM_RESOLVE_CREATE_INFO_EXT};
  VkPipelineFragmentDensityMapLayeredCreateInfoVALVE layers{
      VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_DENSITY_MAP_LAYERED_CREATE_INFO_VALVE, nullptr, 2};
  VkDynamicState dynamic = VK_DYNAMIC_STATE_VIEWPORT;
  VkPipelineDynamicStateCreateInfo dynamics{.dynamicStateCount = 1, .pDynamicStates = &dynamic};
  VkPipelineShaderStageCreateInfo vertex{
      .stage = VK_SHADER_STAGE_VERTEX_BIT, .module = handle_of<VkShaderModule>(vertex_module), .pName = "main"};
  VkGraphicsPipelineCreateInfo graphics{.stageCount = 1,
                                        .pStages = &vertex,
                                        .pVertexInputState = &input,
                                        .pRasterizationState = &raster,
                                        .pDynamicState = &dynamics,
                                        .layout = handle_of<VkPipelineLayout>(layout_object),
                                        .renderPass = handle_of<VkRenderPass>(pass_object)};

  uint32_t width = 256;
  VkSpecializationMapEntry entry{.constantID = 7, .size = 4};
  VkSpecializationInfo specialization{1, &entry, 4, &width};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, 32};
  VkPipelineRobustnessCreateInfoEXT robustness{VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT};
  VkPipelineCreateFlags2CreateInfoKHR wide_flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR};
  VkComputePipelineCreateInfo compute{.stage = {.stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                .module = handle_of<VkShaderModule>(compute_module),
                                                .pName = "main",
                                                .pSpecializationInfo = &specialization},
                                      .layout = graphics.layout};
};

void declare_extension(Scene& scene, const std::string& name) {
  std::vector<uint32_t> words(name.size() / 4 + 2);
  words[0] = instruction(words.size(), SpvOpExtension);
  std::memcpy(&words[1], name.data(), name.size());
  scene.declare(words);
}

struct CheckCase {
  std::string_view reason;
  void (*spoil)(Scene&);
  std::string_view cure;  // what a device needs to take it all the same
};

constexpr CheckCase check_cases[] = {
    {"the device lacks SPIR-V 1.4", [](Scene& s) { s.compute_words[1] = 0x10400; }, "VK_KHR_spirv_1_4"},
    {"the device lacks SPIR-V 1.6", [](Scene& s) { s.compute_words[1] = 0x10600; }, "VK_VERSION_1_3"},
    {"SPIR-V 1.7 is unknown to fossilstat", [](Scene& s) { s.compute_words[1] = 0x10700; }},
    {"the device lacks SPIR-V capability Float64", [](Scene& s) { s.compute_words[6] = SpvCapabilityFloat64; },
     "shaderFloat64"},
    {"the device lacks SPIR-V capability GroupNonUniformQuad",
     [](Scene& s) { s.compute_words[6] = SpvCapabilityGroupNonUniformQuad; }, "VK_SUBGROUP_FEATURE_QUAD_BIT"},
    {"the device lacks SPIR-V capability ExpectAssumeKHR", [](Scene& s) { s.compute_words[6] = 5629; },
     "shaderExpectAssume"},
    {"SPIR-V capability 6 is unknown to fossilstat", [](Scene& s) { s.compute_words[6] = SpvCapabilityKernel; }},
    {"the device lacks SPV_KHR_ray_query", [](Scene& s) { declare_extension(s, "SPV_KHR_ray_query"); },
     "VK_KHR_ray_query"},
    {"SPV_X_new is unknown to fossilstat", [](Scene& s) { declare_extension(s, "SPV_X_new"); }},
    {"a shader module is not SPIR-V", [](Scene& s) { s.compute_words[0] = 0; }},
    {"a SPIR-V instruction has an impossible length", [](Scene& s) { s.compute_words.pop_back(); }},
    {"a SPIR-V instruction has an impossible length", [](Scene& s) { s.declare({0}); }},
    {"a shader module lacks the entry point that the pipeline names", [](Scene& s) { s.vertex.pName = "other"; }},
    {"a shader module lacks the entry point that the pipeline names",
     [](Scene& s) { s.vertex.stage = VK_SHADER_STAGE_FRAGMENT_BIT; }},
    {"it exceeds the device's workgroup size of 256", [](Scene& s) { s.width = 257; }},
    {"it exceeds the device's workgroup extent of 1024", [](Scene& s) { s.width = 1025; }},
    {"the device lacks VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO",
     [](Scene& s) { s.compute.stage.pNext = &s.subgroups; }, "subgroupSizeControl"},
    {"the device lacks subgroups of 32 in VK_SHADER_STAGE_VERTEX_BIT",
     [](Scene& s) { s.enable("subgroupSizeControl"), s.vertex.pNext = &s.subgroups; }},
    {"the device lacks subgroups of 8 in VK_SHADER_STAGE_COMPUTE_BIT",
     [](Scene& s) {
       s.enable("subgroupSizeControl");
       s.subgroups.requiredSubgroupSize = 8;
       s.compute.stage.pNext = &s.subgroups;
     }},
    {"it asks for full subgroups, and its workgroup's width is no multiple of 64",
     [](Scene& s) {
       s.enable("computeFullSubgroups");
       s.compute.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
       s.width = 32;
     }},
    {"the device lacks VK_SHADER_STAGE_GEOMETRY_BIT",
     [](Scene& s) { s.vertex.stage = VK_SHADER_STAGE_GEOMETRY_BIT, s.vertex_words[8] = SpvExecutionModelGeometry; },
     "geometryShader"},
    {"the device lacks VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT",
     [](Scene& s) {
       s.enable("maintenance5");
       s.wide_flags.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
       s.compute.pNext = &s.wide_flags;
     },
     "descriptorBuffer"},
    {"the device lacks graphicsPipelineLibrary",
     [](Scene& s) { s.graphics.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR; },
     "graphicsPipelineLibrary VK_KHR_pipeline_library"},
    {"the device lacks dynamicRendering", [](Scene& s) { s.graphics.renderPass = nullptr; }, "dynamicRendering"},
    {"the device lacks VK_DYNAMIC_STATE_CULL_MODE", [](Scene& s) { s.dynamic = VK_DYNAMIC_STATE_CULL_MODE; },
     "VK_EXT_extended_dynamic_state"},
    {"the device lacks VK_POLYGON_MODE_LINE", [](Scene& s) { s.raster.polygonMode = VK_POLYGON_MODE_LINE; },
     "fillModeNonSolid"},
    {"the device lacks VK_DYNAMIC_STATE_POLYGON_MODE_EXT",
     [](Scene& s) {
       s.enable("VK_EXT_extended_dynamic_state3");
       s.dynamic = VK_DYNAMIC_STATE_POLYGON_MODE_EXT;
       s.raster.polygonMode = VK_POLYGON_MODE_LINE;
     },
     "extendedDynamicState3PolygonMode"},
    {"the device lacks vertexAttributeInstanceRateDivisor",
     [](Scene& s) { s.enable("VK_EXT_vertex_attribute_divisor"), s.input.pNext = &s.divisors; },
     "vertexAttributeInstanceRateDivisor"},
    {"the device lacks VK_FORMAT_R8_SNORM as a vertex attribute",
     [](Scene& s) { s.attribute.format = VK_FORMAT_R8_SNORM; }},
    {"it exceeds the device's maxVertexInputAttributes of 16", [](Scene& s) { s.attribute.location = 16; }},
    {"the device lacks VK_FORMAT_R8_SNORM as a colour attachment",
     [](Scene& s) { s.attachment.format = VK_FORMAT_R8_SNORM; }},
    {"format 999 is unknown to fossilstat", [](Scene& s) { s.attachment.format = static_cast<VkFormat>(999); }},
    {"the device lacks VK_FILTER_CUBIC_EXT", [](Scene& s) { s.sampler.magFilter = VK_FILTER_CUBIC_EXT; },
     "VK_IMG_filter_cubic"},
    {"the device lacks VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR",
     [](Scene& s) { s.binding.descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR; },
     "accelerationStructure"},
    {"it exceeds the device's maxDescriptorSetSamplers of 96", [](Scene& s) { s.binding.descriptorCount = 97; }},
    {"it exceeds the device's maxPushConstantsSize of 128", [](Scene& s) { s.range.offset = 0xffffffff; }},
    {"the device lacks descriptorBufferPushDescriptors",
     [](Scene& s) {
       s.enable("descriptorBuffer VK_VERSION_1_4");
       s.support.limits.push_descriptors.maxPushDescriptors = 96;
       s.set_layout.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT |
                            VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
     },
     "descriptorBufferPushDescriptors"},
    {"the device lacks SPIR-V capability RawAccessChainsNV", [](Scene& s) { s.compute_words[6] = 5414; },
     "shaderRawAccessChains"},
    {"the device lacks VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO",
     [](Scene& s) { s.compute.pNext = &s.robustness; }, "pipelineRobustness"},
    {"the device lacks robustBufferAccess2",
     [](Scene& s) {
       s.enable("pipelineRobustness");
       s.robustness.vertexInputs = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT;
       s.compute.pNext = &s.robustness;
     }},
    {"the device lacks VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT",
     [](Scene& s) { s.raster.pNext = &s.bias; }, "VK_EXT_depth_bias_control"},
    {"the device lacks floatRepresentation",
     [](Scene& s) {
       s.enable("VK_EXT_depth_bias_control");
       s.bias.depthBiasRepresentation = VK_DEPTH_BIAS_REPRESENTATION_FLOAT_EXT;
       s.raster.pNext = &s.bias;
     },
     "floatRepresentation"},
    {"the device lacks depthBiasExact",
     [](Scene& s) { s.enable("VK_EXT_depth_bias_control"), s.bias.depthBiasExact = VK_TRUE, s.raster.pNext = &s.bias; },
     "depthBiasExact"},
    {"the device lacks VK_STRUCTURE_TYPE_CUSTOM_RESOLVE_CREATE_INFO_EXT",
     [](Scene& s) { s.graphics.pNext = &s.resolve; }, "customResolve"},
    {"it exceeds the device's maxColorAttachments of 4",
     [](Scene& s) { s.enable("customResolve"), s.resolve.colorAttachmentCount = 5, s.graphics.pNext = &s.resolve; }},
    {"it exceeds the device's maxFragmentDensityMapLayers of 0",
     [](Scene& s) { s.enable("fragmentDensityMapLayered"), s.graphics.pNext = &s.layers; }},
    {"the device lacks SPIR-V capability DescriptorHeapEXT", [](Scene& s) { s.compute_words[6] = 5128; },
     "descriptorHeap"},
    {"the capture's application record does not enable VK_SHADER_STAGE_MESH_BIT_EXT",
     [](Scene& s) { s.support.offered = {"meshShader"}, s.vertex.stage = VK_SHADER_STAGE_MESH_BIT_EXT; }},
};

TEST(SupportCheck, NamesWhatIsMissingAndPassesOnceItIsThere) {
  EXPECT_EQ(Scene().verdict(), "no error");
  for (const CheckCase& test : check_cases) {
    Scene scene;
    test.spoil(scene);
    EXPECT_EQ(scene.verdict(), test.reason);
    if (test.cure.empty()) continue;
    scene.enable(test.cure);
    EXPECT_EQ(scene.verdict(), "no error") << test.reason;
  }
}

TEST(SupportCheck, AnExtensionsSuccessorWillDo) {
  Scene scene;
  scene.compute_words[6] = SpvCapabilityComputeDerivativeGroupQuadsNV;
  scene.input.pNext = &scene.divisors;
  scene.enable("computeDerivativeGroupQuads vertexAttributeInstanceRateDivisor");
  for (const char* successor : {"VK_KHR_compute_shader_derivatives", "VK_KHR_vertex_attribute_divisor"}) {
    EXPECT_CONTAINS(scene.verdict(), "the device lacks");
    scene.enable(successor);
  }
  EXPECT_EQ(scene.verdict(), "no error");
}

TEST(SupportCheck, KnowsAllThatAnArchiveCanHold) {
  for (const fossil::Structure* structure : fossil::chained_structures()) {
    EXPECT_NE(find_item(Kind::Structure, structure->type), nullptr) << structure->name;
  }
  for (const fossil::Structure* structure : fossil::feature_structures()) {
    const auto known = std::ranges::find(feature_structures(), structure->type, &FeatureStructure::type);
    ASSERT_NE(known, feature_structures().end()) << structure->name;
    EXPECT_EQ(split(known->members, ' ').size(), structure->fields.size()) << structure->name;
  }
}

TEST(PipelineInfo, FlagsAreAddedWhereTheyCount) {
  Scene scene;
  Object pipeline{.kind = ObjectKind::ComputePipeline, .create_info = &scene.compute};
  add_flags(pipeline, 1);
  scene.wide_flags.flags = uint64_t{1} << 38;
  scene.compute.pNext = &scene.wide_flags;
  add_flags(pipeline, 2);
  EXPECT_EQ(scene.compute.flags, 1);
  EXPECT_EQ(flags_of(pipeline), uint64_t{1} << 38 | 2);
}

// A Vulkan 1.3 device that has every feature of the structures that it is asked about.
Offer generous_offer() {
  return {VK_API_VERSION_1_3,
          {"VK_EXT_robustness2", "VK_KHR_fragment_shading_rate", "VK_KHR_maintenance8", "VK_KHR_spirv_1_4",
           "VK_KHR_swapchain", "VK_AMD_shader_info", "VK_KHR_shader_float16_int8", "VK_EXT_image_view_min_lod",
           "VK_KHR_external_fence", "VK_KHR_present_id2", "VK_EXT_descriptor_heap"},
          [](VkPhysicalDeviceFeatures2& features) {
            features.features.robustBufferAccess = features.features.shaderFloat64 = VK_TRUE;
            for (auto* link = static_cast<VkBaseOutStructure*>(features.pNext); link != nullptr; link = link->pNext) {
              const auto structure = std::ranges::find(feature_structures(), link->sType, &FeatureStructure::type);
              std::fill_n(reinterpret_cast<VkBool32*>(link + 1), split(structure->members, ' ').size(), VK_TRUE);
            }
          }};
}

TEST(FeatureChoice, FollowsTheApplicationRecord) {
  VkPhysicalDeviceRobustness2FeaturesEXT recorded{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
                                                  .robustImageAccess2 = VK_TRUE};
  const struct {
    const char* engine;
    uint32_t engine_major;
    uint32_t api_version;
    VkBool32 robust;
    void* chain;
    std::string_view on;
    std::string_view off;
  } cases[] = {
      {"game", 0, VK_API_VERSION_1_0, VK_FALSE, nullptr, "shaderFloat64 shaderInt8",
       "robustBufferAccess VK_EXT_robustness2 VK_VERSION_1_1 VK_KHR_spirv_1_4 VK_KHR_swapchain VK_AMD_shader_info "
       "minLod VK_KHR_external_fence VK_KHR_present_id2"},
      {"game", 0, VK_MAKE_API_VERSION(0, 1, 4, 0), VK_TRUE, nullptr,
       "robustBufferAccess VK_VERSION_1_3 VK_KHR_spirv_1_4 shaderOutputLayer",
       "VK_VERSION_1_4 robustBufferAccess2 robustImageAccess VK_KHR_fragment_shading_rate maintenance8"},
      {"DXVK", 2, VK_API_VERSION_1_3, VK_TRUE, nullptr, "robustBufferAccess2 robustImageAccess2 nullDescriptor",
       "pipelineFragmentShadingRate maintenance8"},
      {"DXVK", 3, VK_API_VERSION_1_3, VK_FALSE, nullptr, "nullDescriptor maintenance8 descriptorHeap",
       "robustBufferAccess2"},
      {"DXVK", 2, VK_API_VERSION_1_3, VK_TRUE, &recorded, "robustImageAccess2", "robustBufferAccess2 nullDescriptor"},
      {"vkd3d", 2, VK_API_VERSION_1_3, VK_TRUE, nullptr, "robustBufferAccess2 attachmentFragmentShadingRate",
       "maintenance8"},
  };
  for (const auto& test : cases) {
    const VkApplicationInfo info{.pEngineName = test.engine,
                                 .engineVersion = VK_MAKE_API_VERSION(0, test.engine_major, 0, 0),
                                 .apiVersion = test.api_version};
    const VkPhysicalDeviceFeatures2 features{.pNext = test.chain, .features = {.robustBufferAccess = test.robust}};
    const FeatureChoice choice(generous_offer(), {.info = &info, .features = &features}, {});
    for (const std::string_view name : split(test.on, ' ')) EXPECT_TRUE(choice.enabled().contains(name)) << name;
    for (const std::string_view name : split(test.off, ' ')) EXPECT_FALSE(choice.enabled().contains(name)) << name;

    const auto* given = find_in_chain<VkPhysicalDeviceRobustness2FeaturesEXT>(choice.features().pNext, recorded.sType);
    EXPECT_EQ(given != nullptr && given->robustBufferAccess2, choice.enabled().contains("robustBufferAccess2"));
    EXPECT_EQ(find_in_chain<VkBaseInStructure>(choice.features().pNext,
                                               VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
              nullptr);
  }
}

}  // namespace
}  // namespace fossilstat::vulkan
