#include "db/fossil/pack/pack.h"

#include <fmt/core.h>

#include "core/error.h"
#include "db/fossil/pack/reflect.h"
#include "db/fossil/tests/on_disk.h"

namespace fossilstat::handmade {
namespace {

using Files = std::map<std::string, std::string>;

class Packing : public OnDisk {
 protected:
  // Each text is what follows the version line and precedes an empty main.
  PackedArchive pack(const Files& files, const PackOptions& options = {}) const {
    std::vector<Path> paths;
    for (const auto& [name, text] : files) {
      const bool has_main = text.find("main") != std::string::npos;
      write_file(paths.emplace_back(folder_ / name), "#version 460\n" + text + (has_main ? "" : "\nvoid main() {}\n"));
    }
    return pack_shaders(paths, options);
  }
  Pipeline packed(const Files& files, const PackOptions& options = {}) const {
    return load_pipeline(open(pack(files, options).bytes).bundle(0));
  }
  std::string refusal(const Files& files) const {
    return error_of([&] { pack(files); });
  }

  // "set.binding type x count stages"
  static Texts bindings(VkPipelineLayout layout) {
    Texts texts;
    const auto& info = object_of(layout)->as<VkPipelineLayoutCreateInfo>();
    for (uint32_t set = 0; set < info.setLayoutCount; ++set) {
      const auto& members = object_of(info.pSetLayouts[set])->as<VkDescriptorSetLayoutCreateInfo>();
      for (const VkDescriptorSetLayoutBinding& member : std::span(members.pBindings, members.bindingCount)) {
        texts.push_back(binding(set, member.binding, member.descriptorType, member.descriptorCount, member.stageFlags));
      }
    }
    return texts;
  }
  static std::string binding(uint32_t set, uint32_t number, VkDescriptorType type, uint32_t count = 1,
                             VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT) {
    return fmt::format("{}.{} {} x {} {:#x}", set, number, static_cast<int>(type), count, stages);
  }
};

TEST_F(Packing, DerivesEveryKindOfDescriptor) {
  const Pipeline pipeline = packed({{"all.comp", R"(#extension GL_EXT_nonuniform_qualifier : require
      layout(constant_id = 0) const int N = 3;
      layout(binding = 0) uniform sampler plain;
      layout(binding = 1) uniform sampler2D combined[2][COLUMNS];
      layout(binding = 2) uniform texture2D unsized[];
      layout(binding = 3, rgba8) uniform image2D image;
      layout(binding = 4) uniform samplerBuffer texels[N * 2];
      layout(binding = 5, r32f) uniform imageBuffer stored_texels;
      layout(set = 2, binding = 9) uniform U { int u; };
      layout(set = 2, binding = 1) buffer S { vec4 s[]; };
      layout(push_constant) uniform P { float f; layout(row_major) mat2x3 m; vec2 v[3]; };
      void main() { s[0] = texelFetch(sampler2D(unsized[u], plain), ivec2(f), 0); })"}},
                                   {.definitions = {"COLUMNS=4"}});
  VkPipelineLayout layout = pipeline.root().as<VkComputePipelineCreateInfo>().layout;
  EXPECT_EQ(
      bindings(layout),
      (Texts{binding(0, 0, VK_DESCRIPTOR_TYPE_SAMPLER), binding(0, 1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 8),
             binding(0, 2, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, pack::unsized_descriptor_count),
             binding(0, 3, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE), binding(0, 4, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 6),
             binding(0, 5, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER), binding(2, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER),
             binding(2, 9, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)}));
  EXPECT_EQ(object_of(layout)->as<VkPipelineLayoutCreateInfo>().pPushConstantRanges[0].size, 8u + 24 + 24);
  EXPECT_EQ(pipeline.label, "all");
}

TEST_F(Packing, DerivesVertexInputsAndAttachments) {
  const std::string shared = "layout(binding = 0) uniform U { int u; };";
  const Pipeline pipeline = packed(
      {{"a.vert",
        shared + "layout(location = 0) in vec3 p; layout(location = 2) in mat2 m; layout(location = 4) in uvec4 j;"},
       {"a.frag", shared + R"(layout(input_attachment_index = 0, binding = 1) uniform subpassInput before;
                  layout(location = 0) out vec3 color; layout(location = 2) out int id;)"}});
  const auto& info = pipeline.root().as<VkGraphicsPipelineCreateInfo>();
  EXPECT_EQ(bindings(info.layout), (Texts{binding(0, 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, 0x11),
                                          binding(0, 1, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1, 0x10)}));
  std::vector<std::tuple<uint32_t, VkFormat, uint32_t>> inputs;
  const auto& state = *info.pVertexInputState;
  for (const auto& input : std::span(state.pVertexAttributeDescriptions, state.vertexAttributeDescriptionCount)) {
    inputs.emplace_back(input.location, input.format, input.offset);
  }
  EXPECT_EQ(inputs, (decltype(inputs){{0, VK_FORMAT_R32G32B32_SFLOAT, 0},
                                      {2, VK_FORMAT_R32G32_SFLOAT, 12},
                                      {3, VK_FORMAT_R32G32_SFLOAT, 20},
                                      {4, VK_FORMAT_R32G32B32A32_UINT, 28}}));
  const auto& pass = object_of(info.renderPass)->as<VkRenderPassCreateInfo>();
  const VkSubpassDescription& subpass = pass.pSubpasses[0];
  ASSERT_EQ(subpass.colorAttachmentCount, 3u);
  EXPECT_EQ(pass.pAttachments[subpass.pColorAttachments[0].attachment].format, VK_FORMAT_R16G16B16A16_SFLOAT);
  EXPECT_EQ(subpass.pColorAttachments[1].attachment, VK_ATTACHMENT_UNUSED);
  EXPECT_EQ(pass.pAttachments[subpass.pColorAttachments[2].attachment].format, VK_FORMAT_R32_SINT);
  EXPECT_EQ(subpass.inputAttachmentCount, 1u);
}

TEST_F(Packing, ALoneFragmentShaderGetsAVertexShaderThatFeedsEveryInput) {
  const Pipeline pipeline = packed({{"a.frag", R"(struct Pair { vec2 first; float second; };
      layout(location = 0) flat in ivec3 cell;
      layout(location = 1) in Block { Pair pairs[2]; layout(location = 8) flat uint id; } block;
      layout(location = 0) out vec4 color;
      void main() { color = vec4(cell, block.id) * block.pairs[1].second; })"}});
  const auto& state = *pipeline.root().as<VkGraphicsPipelineCreateInfo>().pVertexInputState;
  std::map<uint32_t, VkFormat> inputs;
  for (const auto& input : std::span(state.pVertexAttributeDescriptions, state.vertexAttributeDescriptionCount)) {
    inputs[input.location] = input.format;
  }
  EXPECT_EQ(inputs, (decltype(inputs){{0, VK_FORMAT_R32G32B32_SINT},
                                      {1, VK_FORMAT_R32G32_SFLOAT},
                                      {2, VK_FORMAT_R32_SFLOAT},
                                      {3, VK_FORMAT_R32G32_SFLOAT},
                                      {4, VK_FORMAT_R32_SFLOAT},
                                      {8, VK_FORMAT_R32_UINT}}));
}

TEST_F(Packing, DerivesPatchesMeshFeaturesAndHitGroups) {
  const Pipeline patches =
      packed({{"t.vert", ""}, {"t.tesc", "layout(vertices = 4) out;"}, {"t.tese", "layout(quads) in;"}});
  EXPECT_EQ(patches.root().as<VkGraphicsPipelineCreateInfo>().pTessellationState->patchControlPoints, 4u);

  const Pipeline mesh = packed({{"m.mesh",
                                 "#extension GL_EXT_mesh_shader : require\n"
                                 "layout(triangles, max_vertices = 3, max_primitives = 1) out;"}});
  EXPECT_TRUE(static_cast<VkPhysicalDeviceMeshShaderFeaturesEXT*>(mesh.application.features->pNext)->meshShader);

  const std::string extension = "#extension GL_EXT_ray_tracing : require";
  const Pipeline rays = packed({{"r.rgen", extension}, {"r.rchit", extension}, {"r.rmiss", extension}});
  const auto& info = rays.root().as<VkRayTracingPipelineCreateInfoKHR>();
  ASSERT_EQ(info.groupCount, 3u);
  EXPECT_EQ(info.pStages[info.pGroups[2].closestHitShader].stage, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
}

TEST_F(Packing, AFolderGivesTheSameBytesAsItsFilesInAnyOrder) {
  const PackedArchive listed = pack({{"a.comp", ""}, {"b.vert.glsl", ""}, {"b.FRAG", ""}});
  EXPECT_EQ(listed.pipelines.size(), 2u);
  EXPECT_TRUE(pack_shaders(std::vector{folder_ / "b.FRAG", folder_.path()}).bytes == listed.bytes);
}

TEST_F(Packing, RefusalsNameTheFileAndTheCause) {
  EXPECT_CONTAINS(refusal({{"a.comp", "void main() { oops; }"}}), "a.comp:2: 'oops' : undeclared identifier");
  EXPECT_CONTAINS(refusal({{"a.txt", ""}}), "a.txt: cannot tell its stage");
  EXPECT_CONTAINS(refusal({{"a.spv", ""}}), "a.spv: not SPIR-V");
  EXPECT_CONTAINS(refusal({{"a.vert", ""}, {"a.vert.glsl", ""}}), "the same stage twice");
  EXPECT_CONTAINS(refusal({{"a.vert", ""}, {"a.tese", "layout(quads) in;"}}),
                  "a.tese: its pipeline needs both tessellation stages; add a.tesc");
  EXPECT_CONTAINS(refusal({{"a.vert", "layout(binding = 3) uniform U { int u; };"},
                           {"a.frag", "layout(binding = 3) uniform sampler2D s;"}}),
                  "a.frag: set 0, binding 3 is declared as two kinds of resource");
}

TEST_F(Packing, SpirvCutAtAnyLengthIsRefused) {
  const Pipeline pipeline = packed({{"a.comp", "layout(binding = 0) buffer B { int b; }; void main() { b = 1; }"}});
  const auto& module =
      object_of(pipeline.root().as<VkComputePipelineCreateInfo>().stage.module)->as<VkShaderModuleCreateInfo>();
  const std::span code(module.pCode, module.codeSize / 4);
  EXPECT_EQ(pack::reflect(code).descriptors.size(), 1u);
  for (size_t length = 0; length < code.size(); ++length)
    EXPECT_THROW(pack::reflect(code.first(length)), Error) << length;
}

TEST_F(Packing, AShaderThatReadsTheViewIndexGetsViews) {
  const auto view_mask = [](const Pipeline& pipeline) {
    const Object* pass = object_of(pipeline.root().as<VkGraphicsPipelineCreateInfo>().renderPass);
    const auto* views = find_in_chain<VkRenderPassMultiviewCreateInfo>(
        pass->as<VkRenderPassCreateInfo>().pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    return views != nullptr ? views->pViewMasks[0] : 0;
  };
  const std::string multiview = "#extension GL_EXT_multiview : require\n";
  const std::string fragment = multiview + "layout(location = 0) out int c; void main() { c = gl_ViewIndex; }";
  EXPECT_EQ(view_mask(packed({{"a.vert", multiview}})), 0u);
  EXPECT_EQ(view_mask(packed({{"b.vert", multiview + "void main() { gl_Position = vec4(gl_ViewIndex); }"}})), 3u);
  EXPECT_EQ(view_mask(packed({{"c.frag", fragment}})), 3u);

  const std::string mesh =
      "#extension GL_EXT_mesh_shader : require\nlayout(triangles, max_vertices = 3, max_primitives = 1) out;";
  for (const bool has_views : {false, true}) {
    const Pipeline pipeline = packed({{"d.mesh", mesh}, {"d.frag", has_views ? fragment : ""}});
    const auto* features = find_in_chain<VkPhysicalDeviceMeshShaderFeaturesEXT>(
        pipeline.application.features->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT);
    EXPECT_EQ(view_mask(pipeline), has_views ? 3u : 0u);
    EXPECT_EQ(features->multiviewMeshShader, has_views);
  }
}

}  // namespace
}  // namespace fossilstat::handmade
