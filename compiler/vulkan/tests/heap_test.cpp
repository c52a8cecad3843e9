#include <spirv/unified1/spirv.h>

#include <cstring>
#include <set>

#include "compiler/vulkan/check.h"
#include "compiler/vulkan/shader_resources.h"
#include "compiler/vulkan/tests/replay_fixture.h"
#include "db/fossil/archive.h"
#include "db/fossil/load.h"
#include "db/fossil/tests/handmade.h"
#include "db/fossil/writer.h"

namespace fossilstat::vulkan {
namespace {

using handmade::Entry;

constexpr std::string_view heap_shader = R"(#version 460
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform Places { vec4 places[4]; };
layout(binding = 2) buffer Result { vec4 result; };
layout(binding = 3) uniform sampler2D never_read;
vec4 fetch() { return textureLod(picture, places[3].xy, 0); }
void main() { result = fetch(); })";

constexpr std::string_view heap_flags = R"({"sType":1000470005,"flags":68719476736})";

std::vector<uint32_t> spirv_of(std::string_view glsl, const std::string& stage, const std::string& version = "1.2") {
  const TemporaryFolder scratch;
  const CommandResult result = run_command({.arguments = {"glslangValidator", "--stdin", "-S", stage, "--target-env",
                                                          "vulkan" + version, "-o", scratch / "out"},
                                            .input = std::string(glsl)});
  EXPECT_EQ(result.status, 0) << result.out;
  const std::string bytes = read_file(scratch / "out");
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

// `source` is its number, a comma and the member of the union. `more` comes first, and so takes the place of the rest.
std::string mapping(int binding, std::string_view source, std::string_view more = "") {
  const size_t comma = source.find(',');
  return fmt::format(
      R"({{{}"firstBinding":{},"bindingCount":1,"resourceMask":2147483647,"source":{},"sourceData":{{{}}}}})", more,
      binding, source.substr(0, comma), source.substr(comma + 1));
}

// A pipeline of heap_shader.
struct HeapCase {
  std::string picture = R"(0,"constantOffset":{"heapOffset":64})";
  std::string places = R"(0,"constantOffset":{"heapOffset":128})";
  bool traces_rays = false;
  std::string more;  // for the picture's mapping

  Entry entry(uint64_t hash) const {
    const std::string stage = fmt::format(
        R"({{"stage":{},"name":"main","module":"{}","pNext":[{{"sType":1000135006,"mappings":[{},{},{}]}}]}})",
        traces_rays ? 256 : 32, traces_rays ? 2 : 1, mapping(0, picture, more), mapping(1, places),
        mapping(2, R"(6,"pushAddressOffset":248)"));
    if (!traces_rays) {
      return handmade::object(Tag::ComputePipeline, hash,
                              fmt::format(R"({{"stage":{},"pNext":[{}]}})", stage, heap_flags));
    }
    return handmade::object(Tag::RayTracingPipeline, hash,
                            fmt::format(R"({{"stages":[{}],"groups":[{{"anyHitShader":-1,"closestHitShader":-1,)"
                                        R"("intersectionShader":-1}}],"pNext":[{}]}})",
                                        stage, heap_flags));
  }
};

std::vector<HeapCase> every_source() {
  return {
      {},
      {R"(1,"pushIndex":{"pushOffset":252,"heapIndexStride":64,"samplerPushOffset":8,"samplerHeapIndexStride":16})"},
      {R"(1,"pushIndex":{"heapIndexStride":64,"useCombinedImageSamplerIndex":1,"samplerPushOffset":999})"},
      {R"(2,"indirectIndex":{"pushOffset":8,"addressOffset":4,"heapIndexStride":64,"samplerHeapIndexStride":16})"},
      {R"(3,"indirectIndexArray":{"pushOffset":16,"addressOffset":8,"heapIndexStride":128})"},
      {R"(0,"constantOffset":{"samplerHeapOffset":3,"embeddedSampler":{"magFilter":1,"maxLod":4.5}})"},
      {R"(0,"constantOffset":{"embeddedSampler":{"addressModeU":2,"addressModeV":2,"addressModeW":2,"pNext":[)"
       R"({"sType":1000156000,"format":1000156003,"ycbcrModel":2}]}})"},
      {.places = R"(4,"heapData":{"heapOffset":256,"pushOffset":4})"},
      {.places = R"(5,"pushDataOffset":192)"},
      {.places = R"(6,"pushAddressOffset":16)"},
      {.places = R"(7,"indirectAddress":{"pushOffset":8,"addressOffset":24})"},
      {.picture = R"(8,"shaderRecordIndex":{"shaderRecordOffset":4,"heapIndexStride":64})", .traces_rays = true},
      {.places = R"(9,"shaderRecordDataOffset":16)", .traces_rays = true},
      {.places = R"(10,"shaderRecordAddressOffset":8)", .traces_rays = true},
  };
}

class Heaps : public WithRadv {
 protected:
  // Modules have the hashes 1, 2 and so on.
  static std::string prelude(const std::vector<std::vector<uint32_t>>& modules) {
    ArchiveWriter writer;
    writer.add_application({.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3},
                           {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2});
    for (size_t index = 0; index < modules.size(); ++index) writer.add_module(modules[index], index + 1);
    return writer.take_bytes();
  }

  static std::string verdict(const std::string& entries) {
    Support support;
    support.enabled = {"VK_VERSION_1_0",
                       "VK_VERSION_1_1",
                       "VK_VERSION_1_2",
                       "VK_KHR_ray_tracing_pipeline",
                       "maintenance5",
                       "descriptorHeap",
                       "rayTracingPipeline",
                       "samplerYcbcrConversion",
                       "graphicsPipelineLibrary",
                       "VK_KHR_pipeline_library"};
    support.limits.core = {.maxComputeWorkGroupInvocations = 1,
                           .maxComputeWorkGroupSize = {1, 1, 1},
                           .minUniformBufferOffsetAlignment = 16};
    support.limits.ray_tracing.maxShaderGroupStride = 4096;
    support.limits.heaps = {.maxSamplerHeapSize = 1024,
                            .maxResourceHeapSize = 65536,
                            .samplerDescriptorSize = 16,
                            .imageDescriptorSize = 64,
                            .bufferDescriptorSize = 16,
                            .samplerDescriptorAlignment = 16,
                            .imageDescriptorAlignment = 32,
                            .bufferDescriptorAlignment = 8,
                            .maxPushDataSize = 256};
    support.format_features = [](VkFormat) { return ~0U; };
    try {
      const Pipeline pipeline = load_pipeline(heap_modules() + entries);
      for (const Object* object : pipeline.objects) check_object(support, *object);
      return "passes";
    } catch (const Damaged& error) {
      return std::string("damaged: ") + error.what();
    } catch (const Unsupported& error) {
      return std::string("unsupported: ") + error.what();
    }
  }

  // Pipelines have the hashes 0x100, 0x101 and so on.
  void write_every_source() const {
    std::string bytes = heap_modules();
    uint64_t hash = 0x100;
    for (const HeapCase& pipeline : every_source()) bytes += pipeline.entry(hash++).bytes();
    write_file(folder / "heaps.foz", bytes);
  }

  // Heaps need no setting from Mesa 26.2 on.
  static bool is_recent(const std::string& summary) {
    const auto version = split(std::string_view(summary).substr(summary.find("Mesa ") + 5), '.');
    return std::pair(parse_number<int>(version.at(0)).value(), parse_number<int>(version.at(1)).value()) >=
           std::pair(26, 2);
  }

  static const std::string& heap_modules() {
    static const std::string bytes = prelude({spirv_of(heap_shader, "comp"), spirv_of(heap_shader, "rgen")});
    return bytes;
  }
};

TEST_F(Heaps, EverySourcePassesTheChecks) {
  for (const HeapCase& pipeline : every_source())
    EXPECT_EQ(verdict(pipeline.entry(1).bytes()), "passes") << pipeline.entry(1).payload;
}

TEST_F(Heaps, AMappingThatWouldTakeADriverOutOfBoundsIsDamage) {
  const std::pair<HeapCase, std::string_view> cases[] = {
      {{R"(11,"pushDataOffset":0)"}, "\"sourceData\" is of no known kind"},
      {{R"(4294967295,"pushDataOffset":0)"}, "\"sourceData\" is of no known kind"},
      {{R"(1,"constantOffset":{})"}, "pushIndex"},
      {{R"(1,"pushIndex":{"pushOffset":256})"}, "maxPushDataSize of 256"},
      {{R"(1,"pushIndex":{"pushOffset":4294967292})"}, "maxPushDataSize"},
      {{R"(1,"pushIndex":{"samplerPushOffset":256})"}, "maxPushDataSize"},
      {{R"(3,"indirectIndexArray":{"pushOffset":256})"}, "maxPushDataSize"},
      {{.places = R"(5,"pushDataOffset":196)"}, "maxPushDataSize"},
      {{.places = R"(6,"pushAddressOffset":256)"}, "maxPushDataSize"},
      {{.places = R"(4,"heapData":{"pushOffset":256})"}, "maxPushDataSize"},
      {{.places = R"(9,"shaderRecordDataOffset":4036)", .traces_rays = true}, "maxShaderGroupStride of 4096"},
      {{R"(8,"shaderRecordIndex":{"shaderRecordOffset":4096})"}, "maxShaderGroupStride"},
      {{R"(1,"pushIndex":{"pushOffset":2})"}, "misaligned"},
      {{R"(2,"indirectIndex":{"pushOffset":4})"}, "misaligned"},
      {{R"(2,"indirectIndex":{"samplerAddressOffset":1})"}, "misaligned"},
      {{.places = R"(7,"indirectAddress":{"addressOffset":4})"}, "misaligned"},
      {{R"(0,"constantOffset":{"heapOffset":65504})"}, "past the device's largest heap"},
      {{R"(0,"constantOffset":{"samplerHeapOffset":1024})"}, "past the device's largest heap"},
      {{.places = R"(4,"heapData":{"heapOffset":65536})"}, "past the device's largest heap"},
      {{.more = R"("descriptorSet":1,)"}, "no mapping covers"},
      {{.more = R"("resourceMask":15,)"}, "no mapping covers"},
      {{.more = R"("firstBinding":4294967295,"bindingCount":2,)"}, "no mapping covers"},
      {{.more = R"("bindingCount":0,)"}, "has no bindings"},
      {{.more = R"("bindingCount":4294967295,)"}, "two mappings cover the same resource"},
      {{.picture = R"(5,"pushDataOffset":0)", .more = R"("bindingCount":2,"resourceMask":16,)"},
       "has several bindings"},
      {{R"(5,"pushDataOffset":0)"}, "cannot supply"},
      {{R"(6,"pushAddressOffset":0)"}, "cannot supply"},
      {{.places = R"(10,"shaderRecordAddressOffset":0)"}, "outside ray tracing"},
      {{R"(0,"constantOffset":{"embeddedSampler":{"borderColor":1000287003}})"}, "custom border colour"},
  };
  for (const auto& [pipeline, cause] : cases) {
    const std::string found = verdict(pipeline.entry(1).bytes());
    EXPECT_TRUE(found.starts_with("damaged: ")) << found << "\n" << pipeline.entry(1).payload;
    EXPECT_CONTAINS(found, cause);
  }
}

TEST_F(Heaps, AHeapThatWasLaidOutForAnotherDeviceIsUnsupported) {
  for (const char* members : {R"("heapOffset":16)", R"("heapArrayStride":48)", R"("samplerHeapOffset":8)"}) {
    HeapCase pipeline{.picture = fmt::format(R"(0,"constantOffset":{{{}}})", members), .more = R"("resourceMask":16,)"};
    EXPECT_EQ(verdict(pipeline.entry(1).bytes()), "passes") << "Fossilize compiles such a compute pipeline";
    pipeline.traces_rays = true;
    EXPECT_CONTAINS(verdict(pipeline.entry(1).bytes()),
                    "unsupported: a mapping's heap offset or stride lacks the device's alignment");
  }
  EXPECT_EQ(verdict(HeapCase{R"(0,"constantOffset":{"embeddedSampler":{"magFilter":1000015000}})"}.entry(1).bytes()),
            "unsupported: the device lacks VK_FILTER_CUBIC_EXT");
}

TEST_F(Heaps, TheFlagMustGoWithTheMappingsAndTheLibraries) {
  Entry flagless = HeapCase().entry(1);
  flagless.payload.replace(flagless.payload.find("68719476736"), 11, "0");
  EXPECT_EQ(verdict(flagless.bytes()), "damaged: missing pipeline layout");

  const auto linking = [](std::string_view flags) {
    return handmade::object(Tag::GraphicsPipeline, 1,
                            fmt::format(R"({{"pNext":[{{"sType":1000470005,"flags":{}}}]}})", flags))
               .bytes() +
           handmade::object(Tag::GraphicsPipeline, 2,
                            fmt::format(R"({{"pNext":[{},{{"sType":1000290000,"libraries":["1"]}}]}})", heap_flags))
               .bytes();
  };
  EXPECT_EQ(verdict(linking("68719478784")), "passes");
  EXPECT_EQ(verdict(linking("2048")), "damaged: it and a library that it links disagree on using descriptor heaps");
}

TEST_F(Heaps, OnlyAPipelineWithTheFlagMayIndexAHeap) {
  const auto verdict_on = [](uint32_t used, std::string_view more) {
    // clang-format off
    const std::vector<uint32_t> words = {SpvMagicNumber, 0x10000, 0, 9, 0,
        5 << 16 | SpvOpEntryPoint, SpvExecutionModelGLCompute, 1, 0x6e69616d, 0,
        4 << 16 | SpvOpDecorate, 2, SpvDecorationBuiltIn, 5123,
        4 << 16 | 4418, 3, 2, SpvStorageClassUniformConstant,  // OpUntypedVariableKHR
        5 << 16 | SpvOpFunction, 4, 1, 0, 5,
        5 << 16 | 4419, 3, 6, 7, used};  // OpUntypedAccessChainKHR
    // clang-format on
    ArchiveWriter writer;
    writer.add_module(words, 3);
    return verdict(writer.take_bytes().substr(archive_header_size) +
                   handmade::object(Tag::PipelineLayout, handmade::basic, "{}").bytes() +
                   handmade::compute(1, 3, more).bytes());
  };
  EXPECT_EQ(verdict_on(2, fmt::format(R"(,"pNext":[{}])", heap_flags)), "passes");
  EXPECT_EQ(verdict_on(8, ""), "passes");
  EXPECT_CONTAINS(verdict_on(2, ""), "damaged: a shader indexes a descriptor heap");
}

TEST_F(Heaps, AShadersResourcesAreToldApart) {
  constexpr std::string_view glsl = R"(#version 460
    layout(set = 1, binding = 0) uniform sampler s;
    layout(set = 1, binding = 1) uniform texture2D t;
    layout(set = 1, binding = 2, r32f) readonly uniform image2D i;
    layout(set = 1, binding = 3, r32i) uniform iimage2D j;
    layout(set = 1, binding = 4) uniform sampler2D c[2];
    layout(set = 1, binding = 5) uniform U { float a; mat4 m[2]; };
    layout(set = 1, binding = 7) buffer B { vec4 b; float rest[]; };
    layout(set = 1, binding = 9) uniform sampler2D never_read;
    layout(push_constant) uniform P { layout(offset = 32) vec2 p; };
    vec4 fetch(sampler2D from) { return textureLod(from, p, a); }
    void main() { b = textureLod(sampler2D(t, s), p, 0) + imageLoad(i, ivec2(0)) + imageAtomicAdd(j, ivec2(0), 1) + fetch(c[1]); })";
  // The first version has another way to declare a storage buffer.
  for (const char* version : {"1.0", "1.2"}) {
    const ShaderResources resources = resources_of(spirv_of(glsl, "comp", version), 4);
    std::map<uint32_t, uint64_t> sizes;
    for (const ShaderResource& resource : resources.bound) {
      EXPECT_EQ(resource.set, 1);
      EXPECT_EQ(resource.type, 1 << resource.binding);
      EXPECT_EQ(resource.is_array, resource.binding == 4);
      sizes[resource.binding] = resource.block_size;
    }
    EXPECT_EQ(sizes, (std::map<uint32_t, uint64_t>{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 144}, {7, 16}}));
    EXPECT_EQ(resources.push_constant_size, 40);
  }
}

TEST_F(Heaps, EverySourceIsCompiledAndSurvivesExtract) {
  write_every_source();
  const size_t count = every_source().size();
  Archive whole(folder / "heaps.foz");
  std::filesystem::create_directory(folder / "parts");
  for (size_t index = 0; index < count; ++index) {
    const std::string hash = fmt::format("{:016x}", whole.pipelines()[index].hash);
    const Path part = folder / "parts" / (hash + ".foz");
    ASSERT_EQ(fossilstat({"extract", "heaps.foz", hash, "-o", part}).status, 0);
    EXPECT_EQ(handmade::rewritten(load_pipeline(Archive(part).bundle(0))),
              handmade::rewritten(load_pipeline(whole.bundle(index))));
  }

  const std::string summary = run("whole", {"heaps.foz"}).out;
  if (!is_recent(summary)) {
    EXPECT_CONTAINS(summary, "unsupported: the device lacks descriptorHeap");
    return;
  }
  EXPECT_CONTAINS(summary, fmt::format(": {} compiled\n", count));
  const auto values_of = [](const Rows& rows) {
    std::map<std::string, std::string> values;
    for (const auto& [key, row] : rows) values[key.substr(key.find(','))] = row;
    return values;
  };
  const auto original = values_of(rows_of(fossilstat({"export", "whole"}).out));
  EXPECT_EQ(values_of(replay("extracted", {"parts", "--no-cache"})), original);
  // Each mapping gives other code, so each reached the driver.
  std::set<std::string> distinct;
  for (const auto& [key, row] : original) distinct.insert(row);
  EXPECT_GE(distinct.size(), count);
}

TEST_F(Heaps, TheEmbeddedCompilerTakesThemToo) {
  std::vector<uint32_t> words = spirv_of("#version 460\nvoid main() {}", "comp");
  words.insert(words.begin() + 5, {2 << SpvWordCountShift | SpvOpCapability, 5128});
  write_file(folder / "two.foz", prelude({spirv_of(heap_shader, "comp"), words}) + HeapCase().entry(1).bytes() +
                                     handmade::object(Tag::PipelineLayout, handmade::basic, "{}").bytes() +
                                     handmade::compute(2, 2).bytes());
  const std::string summary = run("embedded", {"two.foz"}, "builtin").out;
  EXPECT_CONTAINS(summary, "2 compiled");
}

}  // namespace
}  // namespace fossilstat::vulkan
