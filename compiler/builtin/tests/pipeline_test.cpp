#include <gtest/gtest.h>

#include <deque>

#include "compiler/builtin/ir/text.h"
#include "compiler/builtin/mir/text.h"
#include "compiler/builtin/passes.h"
#include "compiler/builtin/pipeline_input.h"
#include "compiler/builtin/tests/any_pipeline.h"
#include "compiler/builtin/tests/modules.h"
#include "core/error.h"
#include "core/tests/support.h"

namespace fossilstat::builtin::tests {
namespace {

// Graphics pipelines that all have the same state, and take from it the parts that they name.
class Libraries : public testing::Test {
 protected:
  static constexpr uint32_t input_part = 1, vertex_part = 2, fragment_part = 4, output_part = 8;
  static constexpr VkFlags library = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  static constexpr VkFlags optimised = VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT;

  VkPipeline add(uint32_t parts, VkFlags flags, std::vector<VkPipeline> linked = {}) {
    Made& made = made_.emplace_back();
    made.linked = std::move(linked);
    made.links = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, &rendering_,
                  static_cast<uint32_t>(made.linked.size()), made.linked.data()};
    made.parts = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &made.links, parts};
    made.info = {.pNext = &made.parts,
                 .flags = flags,
                 .stageCount = 2,
                 .pStages = stages,
                 .pVertexInputState = &input,
                 .pInputAssemblyState = &assembly,
                 .pRasterizationState = &rasterisation,
                 .pMultisampleState = &multisampling,
                 .pDynamicState = &dynamic};
    made.object = {.kind = ObjectKind::GraphicsPipeline, .create_info = &made.info};
    pipeline.objects.push_back(&made.object);
    return handle_of<VkPipeline>(made.object);
  }

  std::vector<VkPipeline> add_four() {
    return {add(input_part, library), add(vertex_part, library), add(fragment_part, library),
            add(output_part, library)};
  }

  VkShaderModuleCreateInfo code{};
  Object module{.kind = ObjectKind::ShaderModule, .create_info = &code};
  VkPipelineShaderStageCreateInfo stages[2] = {
      {.stage = VK_SHADER_STAGE_FRAGMENT_BIT, .module = handle_of<VkShaderModule>(module), .pName = "paint"},
      {.stage = VK_SHADER_STAGE_VERTEX_BIT, .module = handle_of<VkShaderModule>(module), .pName = "place"}};
  VkPipelineVertexInputStateCreateInfo input{};
  VkPipelineInputAssemblyStateCreateInfo assembly{};
  VkPipelineRasterizationStateCreateInfo rasterisation{};
  VkPipelineMultisampleStateCreateInfo multisampling{};
  VkPipelineDynamicStateCreateInfo dynamic{};
  Pipeline pipeline;

 private:
  struct Made {
    std::vector<VkPipeline> linked;
    VkPipelineLibraryCreateInfoKHR links;
    VkGraphicsPipelineLibraryCreateInfoEXT parts;
    VkGraphicsPipelineCreateInfo info;
    Object object;
  };
  std::deque<Made> made_;
  VkFormat format_ = VK_FORMAT_R16_UINT;
  VkPipelineRenderingCreateInfo rendering_{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                           .colorAttachmentCount = 1,
                                           .pColorAttachmentFormats = &format_};
};

TEST_F(Libraries, ALibraryHasOnlyItsOwnParts) {
  add(input_part | output_part, library);
  EXPECT_TRUE(programs_of(pipeline).empty());
  add(vertex_part, library);
  const ProgramInput program = programs_of(pipeline).at(0);
  ASSERT_EQ(program.stages.size(), 1);
  EXPECT_EQ(program.stages[0].entry_point, "place");
  EXPECT_FALSE(program.vertex_attributes);
  EXPECT_FALSE(program.feeds_no_fragment_stage);
}

TEST_F(Libraries, AFastLinkKeepsWhatEachLibraryKnew) {
  add(0, 0, {add(input_part | vertex_part, library), add(fragment_part, library), add(output_part, library)});
  const std::vector<ProgramInput> programs = programs_of(pipeline);
  ASSERT_EQ(programs.size(), 2);
  EXPECT_TRUE(programs[0].vertex_attributes);
  EXPECT_EQ(programs[1].stages.at(0).entry_point, "paint");
  EXPECT_FALSE(programs[1].colour_attachments);
}

TEST_F(Libraries, AnOptimisedLinkSeesThroughNestedLibraries) {
  add(0, optimised, {add(0, library, add_four())});
  const std::vector<ProgramInput> programs = programs_of(pipeline);
  ASSERT_EQ(programs.size(), 1);
  ASSERT_EQ(programs[0].stages.size(), 2);
  EXPECT_EQ(programs[0].stages[0].stage, Stage::Vertex);
  EXPECT_TRUE(programs[0].vertex_attributes);
  EXPECT_EQ(programs[0].colour_attachments.value().at(0).format, VK_FORMAT_R16_UINT);
}

TEST_F(Libraries, ARobustAttributeHasItsOwnDescriptor) {
  const VkVertexInputBindingDescription binding{2, 8};
  const VkVertexInputAttributeDescription attribute{5, 2, VK_FORMAT_R32_SFLOAT, 4};
  input = {.vertexBindingDescriptionCount = 1,
           .pVertexBindingDescriptions = &binding,
           .vertexAttributeDescriptionCount = 1,
           .pVertexAttributeDescriptions = &attribute};
  add(0xf, 0);
  EXPECT_EQ(programs_of(pipeline).at(0).vertex_attributes.value().at(0).binding, 2);
  const VkPipelineRobustnessCreateInfoEXT robust{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .vertexInputs = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT};
  stages[1].pNext = &robust;
  EXPECT_EQ(programs_of(pipeline).at(0).vertex_attributes.value().at(0).binding, 5);
}

TEST_F(Libraries, DynamicStateIsUnknown) {
  const VkDynamicState states[] = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT};
  dynamic = {.dynamicStateCount = 2, .pDynamicStates = states};
  add(0xf, 0);
  const ProgramInput program = programs_of(pipeline).at(0);
  EXPECT_FALSE(program.vertex_attributes);
  EXPECT_TRUE(program.colour_attachments.value().at(0).blends);
}

TEST_F(Libraries, OtherStagesAndFalseLibrariesAreRefused) {
  add(0, 0, {add(0xf, 0)});
  EXPECT_THROW(programs_of(pipeline), Damaged);
  stages[0].stage = VK_SHADER_STAGE_MISS_BIT_KHR;
  add(0, 0, add_four());
  EXPECT_EQ(error_of([&] { programs_of(pipeline); }), "shader stage 0x800");
}

TEST_F(Libraries, OneLibraryHasEveryStageBeforeTheRasteriser) {
  stages[0].stage = VK_SHADER_STAGE_GEOMETRY_BIT;
  assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  add(input_part | vertex_part, library);
  ProgramInput program = programs_of(pipeline).at(0);
  EXPECT_EQ(program.stages.at(0).stage, Stage::Vertex);
  EXPECT_EQ(program.stages.at(1).stage, Stage::Geometry);
  EXPECT_FALSE(program.may_draw_points);
  EXPECT_EQ(program.provokes_with_last, false);

  stages[0].stage = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
  EXPECT_EQ(error_of([&] { programs_of(pipeline); }), "its patches have no control points");
  const VkDynamicState states[] = {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
                                   VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT};
  dynamic = {.dynamicStateCount = 2, .pDynamicStates = states};
  program = programs_of(pipeline).at(0);
  EXPECT_EQ(program.patch_vertices, 0);
  EXPECT_FALSE(program.provokes_with_last.has_value());
}

TEST_F(Libraries, StateThatWouldChangeAlphaIsRefused) {
  const auto refusal = [&] { return error_of([&] { programs_of(pipeline); }); };
  const VkPipelineRasterizationLineStateCreateInfoEXT smooth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
      .lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH_EXT};
  add(0, 0, add_four());
  rasterisation.pNext = &smooth;
  assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  EXPECT_EQ(refusal(), "no error");
  assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP;
  EXPECT_EQ(refusal(), "smooth lines");

  rasterisation.pNext = nullptr;
  multisampling.alphaToOneEnable = VK_TRUE;
  add(0xf, 0);
  EXPECT_EQ(refusal(), "alphaToOne");
}

TEST(Layouts, AConvertingSamplerIsRefused) {
  const VkSamplerYcbcrConversionCreateInfo conversion{.sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO};
  VkSamplerCreateInfo sampler_info{};
  const Object sampler{.create_info = &sampler_info};
  auto* const sampler_handle = handle_of<VkSampler>(sampler);
  const VkDescriptorSetLayoutBinding binding{3, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, 0, &sampler_handle};
  VkDescriptorSetLayoutCreateInfo set_info{.bindingCount = 1, .pBindings = &binding};
  const Object set{.create_info = &set_info};
  const VkDescriptorSetLayout sets[] = {VK_NULL_HANDLE, handle_of<VkDescriptorSetLayout>(set)};
  VkPipelineLayoutCreateInfo layout_info{.setLayoutCount = 2, .pSetLayouts = sets};
  VkShaderModuleCreateInfo code{};
  const Object layout{.create_info = &layout_info}, module{.create_info = &code};
  VkComputePipelineCreateInfo info{
      .stage = {.stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = handle_of<VkShaderModule>(module), .pName = "main"},
      .layout = handle_of<VkPipelineLayout>(layout)};
  Object root{.create_info = &info};
  const Pipeline pipeline{.type = PipelineType::Compute, .objects = {&root}};
  EXPECT_EQ(programs_of(pipeline).at(0).sets.at(1).bindings.at(0).binding, 3);
  sampler_info.pNext = &conversion;
  EXPECT_THROW(programs_of(pipeline), Unsupported);
}

TEST(Passes, DumpsParseToThemselves) {
  const Spirv spirv = glsl(
      Stage::Compute,
      kernel_model(
          "uint a[5]; for (y = 0; y < x; y += a[i]) { if (y == 9) break; a[y] = uint(sqrt(float(words[y]))) / x; }"));
  bool is_machine = false;
  size_t dumps = 0;
  const auto check = [&](Stage, std::string_view pass, std::string_view text) {
    ++dumps;
    is_machine |= pass == "select";
    if (pass == "assemble") return;
    EXPECT_EQ(is_machine ? mir::to_text(mir::parse_program(text)) : ir::print(ir::parse(text)), text) << pass;
  };
  compile_program(any_pipeline(Stage::Compute, spirv), {.dump_after = {"all"}, .on_dump = check});
  EXPECT_EQ(dumps, all_passes().size());
}

TEST(Passes, EachHasAParagraphInTheManual) {
  const std::string manual = read_file(source_folder() / "docs/builtin-compiler.md");
  for (const Pass& pass : all_passes()) {
    EXPECT_NE(manual.find(fmt::format("**`{}`**", pass.name)), std::string::npos) << pass.name;
  }
}

}  // namespace
}  // namespace fossilstat::builtin::tests
