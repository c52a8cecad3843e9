// Our code finds its resources through descriptor heaps, and lavapipe finds the same ones in plain sets.
#include <gtest/gtest.h>

#include <random>

#include "compiler/builtin/pipeline_input.h"
#include "compiler/builtin/proof/launch.h"
#include "compiler/builtin/proof/tests/agreement.h"
#include "compiler/builtin/tests/modules.h"
#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::builtin::tests {
namespace {

using proof::Launcher;

template <class Number>
void put(Launcher& launcher, uint64_t address, Number number) {
  launcher.write(address, rdna::emulator::bytes_of(std::array{number}));
}

HeapMapping heap_mapping(uint32_t binding, uint32_t source, VkDescriptorMappingSourceDataEXT data, uint32_t count = 1,
                         uint32_t types = UINT32_MAX) {
  return {.firstBinding = binding,
          .bindingCount = count,
          .resourceMask = types,
          .source = static_cast<decltype(HeapMapping::source)>(source),
          .sourceData = data};
}

// Heaps change only what the front end emits, so the optimiser's variations add little.
testing::AssertionResult agrees_through_heaps(proof::Scene scene) {
  scene.tolerance = 256;
  proof::Trial trial(proof::lavapipe(), std::move(scene));
  const std::vector<proof::Variation> all = proof::variations_in_waves_of(32);
  return proof::agrees(trial, std::array{proof::Variation{}, all.back()});
}

proof::Scene heap_scene(const std::string& text) {
  return proof::make_scene(std::array{proof::compute_source(
      "#version 460\nlayout(local_size_x = 64) in;\n#define id gl_GlobalInvocationID.x\n" + text)});
}

TEST(Mappings, LeadToBuffersByEverySource) {
  proof::Scene scene = heap_scene(R"(
    layout(binding = 0) buffer Results { uvec4 results[128][2]; };
    layout(binding = 1) uniform First { uvec4 first[4]; };
    layout(binding = 2) uniform Second { uint word; } seconds[2];
    layout(binding = 3) readonly buffer Indirect { uint word; } indirects[2];
    layout(binding = 4) buffer Tabled { uint words[128]; } tabled[2];
    layout(binding = 5) uniform InHeap { uint lone; uvec4 in_heap[4]; };
    layout(binding = 6) uniform Pushed { uvec4 pushed[2]; };
    layout(binding = 7) buffer Addressed { uint total; uint addressed[128]; };
    layout(binding = 8) uniform Far { uvec4 far[4]; };
    layout(binding = 9) uniform Unmapped { uint unused; };
    layout(push_constant) uniform Push { uint constant; };
    void main() {
      uint group = gl_WorkGroupID.x;
      results[id][0] = uvec4(first[id & 3].y, seconds[group].word, indirects[1 - group].word, tabled[group].words[id]++);
      results[id][1] = in_heap[id & 3] + in_heap[1] + lone + pushed[id & 1] * pushed[1].z + far[id & 3] * far[2].x + constant;
      addressed[id] += 3 * id;
      atomicAdd(total, id);
    })");
  scene.mappings = {
      // A mapping for other types of resource is passed over.
      heap_mapping(0, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT, {.constantOffset = {2048}}, 1,
                   VK_SPIRV_RESOURCE_TYPE_READ_ONLY_STORAGE_BUFFER_BIT_EXT),
      heap_mapping(0, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT, {.constantOffset = {32}}, 1,
                   VK_SPIRV_RESOURCE_TYPE_READ_WRITE_STORAGE_BUFFER_BIT_EXT),
      heap_mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT, {.pushIndex = {64, 4, 16, 48}}, 2),
      heap_mapping(3, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_EXT,
                   {.indirectIndex = {512, 8, 4, 32, 16}}),
      heap_mapping(4, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_ARRAY_EXT,
                   {.indirectIndexArray = {768, 8, 8, 16}}),
      heap_mapping(5, VK_DESCRIPTOR_MAPPING_SOURCE_RESOURCE_HEAP_DATA_EXT, {.heapData = {1024, 16}}),
      heap_mapping(6, VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_DATA_EXT, {.pushDataOffset = 64}),
      heap_mapping(7, VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT, {.pushAddressOffset = 24}),
      heap_mapping(8, VK_DESCRIPTOR_MAPPING_SOURCE_INDIRECT_ADDRESS_EXT, {.indirectAddress = {8, 16}})};
  scene.fill_heaps = [](Launcher& launcher) {
    const uint64_t heap = launcher.pointer(ArgumentKind::ResourceHeap);
    const uint64_t push = launcher.pointer(ArgumentKind::PushConstants);
    const uint64_t table = launcher.memory.allocate(proof::Bytes(24));
    const auto contents = [&](const char* name, size_t bytes) {
      return launcher.memory.at(launcher.address_of(name), bytes);
    };
    launcher.write(heap + 32, launcher.descriptor("Results"));
    put(launcher, push + 4, 5U);
    launcher.write(heap + 144, launcher.descriptor("First"));
    launcher.write(heap + 192, launcher.descriptor("Second", 0));
    launcher.write(heap + 240, launcher.descriptor("Second", 1));
    put(launcher, push + 8, table);
    put(launcher, table + 4, 3U);
    launcher.write(heap + 608, launcher.descriptor("Indirect", 0));
    launcher.write(heap + 624, launcher.descriptor("Indirect", 1));
    put(launcher, table + 8, 7U);
    put(launcher, table + 12, 2U);
    launcher.write(heap + 880, launcher.descriptor("Tabled", 0));
    launcher.write(heap + 800, launcher.descriptor("Tabled", 1));
    put(launcher, push + 16, 260U);
    launcher.write(heap + 1284, contents("InHeap", 80));
    launcher.write(push + 64, contents("Pushed", 32));
    put(launcher, push + 24, launcher.address_of("Addressed"));
    put(launcher, table + 16, launcher.address_of("Far"));
  };
  EXPECT_TRUE(agrees_through_heaps(scene));

  scene.mappings.pop_back();
  const auto refusal = [&] { return error_of([&] { proof::compile_scene(scene); }); };
  EXPECT_EQ(refusal(), "the shader uses set 0, binding 8, which no mapping covers");
  scene.mappings.push_back(heap_mapping(8, VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_ADDRESS_EXT, {}));
  EXPECT_EQ(refusal(), "a mapping reads a shader record outside ray tracing");
  scene.mappings.back() = heap_mapping(8, VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT, {.pushAddressOffset = 256});
  EXPECT_EQ(refusal(), "more than 256 bytes of push data");
}

TEST(Mappings, LeadToImagesAndSamplers) {
  proof::Scene scene = heap_scene(R"(
    layout(binding = 0) buffer Results { vec4 results[128][4]; };
    layout(binding = 1) uniform sampler2D apart;
    layout(binding = 2) uniform sampler2D together[2];
    layout(binding = 3) uniform sampler2D embedding;
    layout(binding = 4) uniform texture2D plain;
    layout(binding = 5) uniform sampler lone;
    void main() {
      vec2 at = vec2(id & 15, id >> 4) * 0.17 - 0.3;
      results[id][0] = textureLod(apart, at, 0);
      results[id][1] = textureLod(together[0], at, 0) + 2 * textureLod(together[1], at, 0);
      results[id][2] = textureLod(embedding, at, 0);
      results[id][3] = textureLod(sampler2D(plain, lone), at, 0);
    })");
  const VkSamplerCreateInfo embedded{};
  constexpr uint32_t constant = VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT;
  constexpr uint32_t pushed = VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT;
  scene.mappings = {
      heap_mapping(0, constant, {}),
      heap_mapping(1, pushed, {.pushIndex = {32, 0, 32, 0, nullptr, VK_FALSE, 16, 4, 16, 0}}),
      heap_mapping(2, pushed, {.pushIndex = {256, 8, 32, 64, nullptr, VK_TRUE, 256, 99, 16, 32}}),
      heap_mapping(3, constant, {.constantOffset = {512, 0, &embedded}}),
      heap_mapping(4, constant, {.constantOffset = {640}}, 1, VK_SPIRV_RESOURCE_TYPE_SAMPLED_IMAGE_BIT_EXT),
      heap_mapping(5, constant, {.constantOffset = {640, 0, nullptr, 2048}})};
  scene.fill_heaps = [](Launcher& launcher) {
    const uint64_t heap = launcher.pointer(ArgumentKind::ResourceHeap);
    const uint64_t samplers = launcher.pointer(ArgumentKind::SamplerHeap);
    const auto split = [&](const proof::Bytes& both, uint64_t image, uint64_t sampler) {
      launcher.write(image, std::span(both).first(32));
      launcher.write(sampler, std::span(both).last(16));
    };
    put(launcher, launcher.pointer(ArgumentKind::PushConstants), std::array{2U, 3U, 1U | 5U << 20});
    launcher.write(heap, launcher.descriptor("Results"));
    split(launcher.descriptor("apart"), heap + 96, samplers + 64);
    split(launcher.descriptor("together", 0), heap + 288, samplers + 336);
    split(launcher.descriptor("together", 1), heap + 352, samplers + 368);
    split(launcher.descriptor("embedding"), heap + 512, launcher.pointer(ArgumentKind::EmbeddedSamplers) + 48);
    launcher.write(heap + 640, launcher.descriptor("plain"));
    launcher.write(samplers + 640, launcher.descriptor("lone"));
  };
  EXPECT_TRUE(agrees_through_heaps(scene));
}

TEST(Heaps, AreReachedThroughUntypedPointers) {
  proof::Scene scene = heap_scene(R"(
    layout(binding = 0) buffer Results { uint total; uint results[128]; };
    layout(binding = 1) uniform Choice { uvec4 vector; } choices[2];
    layout(binding = 2, r32ui) uniform uimage2D image;
    layout(binding = 3) uniform Plain { uint plain; };
    void main() {
      uint chosen = (id & 1) == 0 ? choices[0].vector.y : choices[1].vector.y;
      ivec2 at = ivec2(id & 15, id >> 4);
      results[id] = chosen + imageAtomicAdd(image, at, id) + results.length() + plain + imageSize(image).x;
      atomicAdd(total, id);
    })");
  scene.shaders[0].spirv = assemble(R"(
    OpCapability Shader  OpCapability ImageQuery  OpCapability !4473  OpCapability !5128
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %invocation %heap
    OpExecutionMode %main LocalSize 64 1 1
    OpDecorate %invocation BuiltIn GlobalInvocationId
    OpDecorate %heap BuiltIn !5123
    OpDecorateId %buffers !5124 %buffer_size
    OpDecorateId %images !5124 %image_size
    OpMemberDecorate %layout 0 Offset 0
    OpMemberDecorateIdEXT %layout 1 5125 %u64
    OpMemberDecorateIdEXT %layout 2 5125 %u96
    OpDecorate %words ArrayStride 4
    OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0  OpMemberDecorate %block 1 Offset 4
    OpDecorate %in_storage ArrayStride 4
    %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0
    %uint2 = OpTypeVector %uint 2  %uint3 = OpTypeVector %uint 3
    %u0 = OpConstant %uint 0  %u1 = OpConstant %uint 1  %u2 = OpConstant %uint 2  %u4 = OpConstant %uint 4
    %u15 = OpConstant %uint 15  %u64 = OpConstant %uint 64  %u96 = OpConstant %uint 96
    %input = OpTypePointer Input %uint3
    %invocation = OpVariable %input Input
    %word_pointer = OpTypePointer StorageBuffer %uint
    %image = OpTypeImage %uint 2D 0 0 0 2 R32ui
    %in_heap = OpTypeUntypedPointerKHR 0
    %in_uniform = OpTypeUntypedPointerKHR 2
    %in_image = OpTypeUntypedPointerKHR 11
    %in_storage = OpTypeUntypedPointerKHR 12
    %buffer = OpTypeBufferEXT 12
    %buffer_size = OpConstantSizeOfEXT %uint %buffer
    %image_size = OpConstantSizeOfEXT %uint %image
    %buffers = OpTypeArray %buffer %u4  %images = OpTypeRuntimeArray %image  %words = OpTypeRuntimeArray %uint
    %layout = OpTypeStruct %buffers %uint %images  %block = OpTypeStruct %uint %words
    %heap = OpUntypedVariableKHR %in_heap 0
    %main = OpFunction %void None %action
    %entry = OpLabel
    %ids = OpLoad %uint3 %invocation  %id = OpCompositeExtract %uint %ids 0
    %odd = OpBitwiseAnd %uint %id %u1  %slot = OpIAdd %uint %odd %u2
    %choice_descriptor = OpUntypedAccessChainKHR %in_heap %layout %heap %u0 %slot
    %choice = OpBufferPointerEXT %in_uniform %choice_descriptor
    %y = OpUntypedInBoundsAccessChainKHR %in_uniform %words %choice %u1
    %chosen = OpLoad %uint %y
    %plain_place = OpUntypedAccessChainKHR %in_heap %layout %heap %u1
    %plain = OpLoad %uint %plain_place
    %image_descriptor = OpUntypedAccessChainKHR %in_heap %layout %heap %u2 %u1
    %column = OpBitwiseAnd %uint %id %u15  %row = OpShiftRightLogical %uint %id %u4
    %at = OpCompositeConstruct %uint2 %column %row
    %texel = OpUntypedImageTexelPointerEXT %in_image %image %image_descriptor %at %u0
    %old = OpAtomicIAdd %uint %texel %u1 %u0 %id
    %handle = OpLoad %image %image_descriptor  %size = OpImageQuerySize %uint2 %handle
    %width = OpCompositeExtract %uint %size 0
    %results = OpBufferPointerEXT %in_storage %heap
    %length = OpUntypedArrayLengthKHR %uint %block %results 1
    %a = OpIAdd %uint %chosen %old  %b = OpIAdd %uint %a %length  %c = OpIAdd %uint %b %plain  %sum = OpIAdd %uint %c %width
    %first = OpUntypedAccessChainKHR %in_storage %block %results %u1 %u0
    %own = OpUntypedPtrAccessChainKHR %in_storage %uint %first %id
    OpStore %own %sum
    %total = OpBitcast %word_pointer %results
    %before = OpAtomicIAdd %uint %total %u1 %u0 %id
    OpReturn
    OpFunctionEnd)");
  scene.fill_heaps = [](Launcher& launcher) {
    const uint64_t heap = launcher.pointer(ArgumentKind::ResourceHeap);
    launcher.write(heap, launcher.descriptor("Results"));
    launcher.write(heap + 32, launcher.descriptor("Choice", 0));
    launcher.write(heap + 48, launcher.descriptor("Choice", 1));
    launcher.write(heap + 64, launcher.memory.at(launcher.address_of("Plain"), 4));
    launcher.write(heap + 128, launcher.descriptor("image"));
  };
  EXPECT_TRUE(agrees_through_heaps(scene));

  // What the front end lets through, the other passes must be able to compile.
  std::mt19937 random(1);
  for (int trial = 0; trial < 400; ++trial) {
    ProgramInput program = proof::input_of(scene);
    Spirv spirv = scene.shaders[0].spirv;
    uint32_t& word = spirv[random() % spirv.size()];
    word = trial % 2 == 0 ? spirv[random() % spirv.size()] : word + random() % 9 - 4;
    program.stages[0].spirv = spirv;
    bool is_translated = false;
    const CompileOptions options{.validate = true, .on_time = [&](auto, auto) { is_translated = true; }};
    const std::string error = error_of([&] { compile_program(program, options); });
    EXPECT_TRUE(!is_translated || error == "no error") << "trial " << trial << ": " << error;
  }

  scene.fill_heaps = nullptr;
  EXPECT_CONTAINS(error_of([&] { proof::compile_scene(scene); }), "a descriptor heap, which its pipeline does not use");
}

TEST(Heaps, AreNotReadAheadOfTheBranchThatGuardsThem) {
  proof::Scene scene = heap_scene(R"(
    layout(binding = 0) buffer Results { uint results[128]; };
    layout(binding = 1) uniform Absent { uint absent; };
    void main() { results[id] = gl_WorkGroupID.x == 9 ? absent : 1; })");
  scene.mappings = {
      heap_mapping(0, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT, {.constantOffset = {0, 16}}, 2)};
  scene.fill_heaps = [](Launcher& launcher) {
    launcher.write(launcher.pointer(ArgumentKind::ResourceHeap), launcher.descriptor("Results"));
  };
  EXPECT_TRUE(agrees_through_heaps(scene));
}

TEST(Robustness, ComesFromTheStageThenThePipelineThenTheFeatures) {
  constexpr auto exact = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT;
  constexpr auto loose = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT;
  VkPhysicalDeviceRobustness2FeaturesEXT second{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  const VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &second};
  VkPipelineRobustnessCreateInfoEXT of_pipeline{VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT};
  VkPipelineRobustnessCreateInfoEXT of_stage = of_pipeline;
  VkShaderModuleCreateInfo code{};
  const Object module{.create_info = &code};
  VkComputePipelineCreateInfo info{
      .pNext = &of_pipeline,
      .stage = {.stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = handle_of<VkShaderModule>(module), .pName = "main"}};
  Object root{.create_info = &info};
  Pipeline pipeline{.type = PipelineType::Compute, .objects = {&root}};
  const auto promised = [&] { return programs_of(pipeline).at(0).stages.at(0).robustness; };

  EXPECT_FALSE(promised().buffers || promised().null_descriptors);
  of_pipeline.uniformBuffers = exact;
  EXPECT_TRUE(promised().buffers);
  info.stage.pNext = &of_stage;
  EXPECT_FALSE(promised().buffers);
  pipeline.application.features = &features;
  second.robustBufferAccess2 = second.nullDescriptor = VK_TRUE;
  EXPECT_TRUE(promised().buffers && promised().vertex_input && promised().null_descriptors);
  of_stage.storageBuffers = of_stage.uniformBuffers = loose;
  EXPECT_FALSE(promised().buffers);
}

TEST(Robustness, IsWhatKeepsNeighboursApartAndOnlyWhereTheyCouldWrap) {
  proof::Scene scene = proof::make_scene(proof::pipeline_of("robust_buffers.comp"));
  scene.is_robust = false;
  EXPECT_CONTAINS(proof::Trial(proof::lavapipe(), scene).check(proof::Variation{}), "Results.by_lane");

  const auto loads = [](const std::string& first) {
    const proof::Scene robust = heap_scene(R"(  // robustBufferAccess2
      layout(binding = 0) readonly buffer Words { uint words[999]; };
      layout(binding = 1) buffer Results { uint results[128]; };
      layout(push_constant) uniform Push { uint pushed; };
      void main() { uint i = )" + first + "; results[id] = words[i] * words[i + 1] + words[i + 2] * words[i + 3]; }");
    return proof::statistic_of(proof::compile_scene(robust)[0], "VMEM") - 1;
  };
  EXPECT_EQ(loads("id + pushed"), 4);
  EXPECT_EQ(loads("(id + pushed) * 2"), 2);
  EXPECT_EQ(loads("(id + pushed) * 4"), 1);
  EXPECT_EQ(loads("id & 255"), 1);
}

}  // namespace
}  // namespace fossilstat::builtin::tests
