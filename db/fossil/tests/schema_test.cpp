#include "db/fossil/schema.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "core/vulkan_additions.h"
#include "db/fossil/decode.h"
#include "db/fossil/encode.h"
#include "db/fossil/find.h"
#include "db/fossil/tests/on_disk.h"
#include "db/fossil/writer.h"

namespace fossilstat::handmade {
namespace {

using fossil::Field;
using fossil::Kind;
using fossil::Shape;
using fossil::Structure;
using Schema = OnDisk;
using Value = nlohmann::json;

std::set<const Structure*> every_structure() {
  std::vector<const Structure*> pending = {&fossil::application_info, &fossil::device_features};
  std::ranges::copy(fossil::chained_structures(), std::back_inserter(pending));
  std::ranges::copy(fossil::feature_structures(), std::back_inserter(pending));
  for (auto kind = 0; kind <= static_cast<int>(ObjectKind::RayTracingPipeline); ++kind) {
    if (static_cast<ObjectKind>(kind) != ObjectKind::ShaderModule)
      pending.push_back(&fossil::structure_of(static_cast<ObjectKind>(kind)));
  }
  for (size_t i = 0; i < pending.size(); ++i) {
    for (const Field& field : pending[i]->fields) {
      for (const Field& member : field.shape == Shape::Union ? field.structure->fields : std::span(&field, 1)) {
        if (member.structure) pending.push_back(member.structure);
      }
    }
  }
  return {pending.begin(), pending.end()};
}

bool is_pointer(const Field& field) { return field.shape > Shape::Union; }

// Whether the field lists leave out no member is told by the bytes that they leave untouched.
TEST_F(Schema, FieldsCoverTheirStructures) {
  std::set<std::string_view> with_gaps;
  for (const Structure* structure : every_structure()) {
    std::string bytes(structure->size, '-');
    const auto cover = [&](size_t offset, size_t size, char mark) { bytes.replace(offset, size, size, mark); };
    if (structure->type != fossil::no_structure_type) cover(0, 16, 'w');
    for (const Field& field : structure->fields) {
      const size_t size =
          is_pointer(field) ? 8 : field.element_size() * (field.shape == Shape::Fixed ? field.count : 1);
      const bool is_wide = size >= 8 &&
                           (is_pointer(field) || field.shape == Shape::Union || !field.structure ||
                            field.structure->type != fossil::no_structure_type) &&
                           field.shape != Shape::Fixed;
      cover(field.offset, std::max<size_t>(size, 4), is_wide ? 'w' : 'n');
      if (field.shape == Shape::List) cover(field.count, 4, 'n');
    }
    if (bytes.find('w') != std::string::npos) bytes += 'w';
    for (size_t offset = 0; offset < structure->size; offset += 4) {
      const bool is_padding = offset % 8 == 4 && bytes[offset - 1] == 'n' && bytes[offset + 4] == 'w';
      if (bytes[offset] == '-' && !is_padding) with_gaps.insert(structure->name);
    }
  }
  // Base pipelines are dropped, and Fossilize stores neither replay handles nor the other core features.
  EXPECT_EQ(with_gaps, (std::set<std::string_view>{"VkComputePipelineCreateInfo", "VkGraphicsPipelineCreateInfo",
                                                   "VkPhysicalDeviceFeatures2", "VkRayTracingPipelineCreateInfoKHR",
                                                   "VkRayTracingShaderGroupCreateInfoKHR"}));
}

// Every field present, every array of three, and every other number different.
class Example {
 public:
  // `choice` is the member of each union that is present.
  explicit Example(size_t choice) : choice_(choice) {}

  Value of(const Structure& structure) {
    Value json;
    for (const Field& field : structure.fields) {
      const bool is_count = std::ranges::any_of(structure.fields, [&](const Field& other) {
        return other.shape > Shape::List && other.count == field.offset;
      });
      Value& member = field.name.empty() ? json : json[std::string(field.name)];
      member = field.name == "sType" ? Value(structure.type) : is_count ? Value(length) : of(field);
      if (field.shape == Shape::Union) {
        json[std::string(std::ranges::find(structure.fields, field.count, &Field::offset)->name)] = choice_;
      }
    }
    return json;
  }

 private:
  static constexpr size_t length = 3;

  Value of(const Field& field) {
    if (field.shape == Shape::Union) {
      const Field& chosen = field.structure->fields[choice_];
      return {{std::string(chosen.name), of(chosen)}};
    }
    if (field.shape == Shape::Blob) return "AQID";
    if (field.shape == Shape::Single || field.shape == Shape::Optional) return element(field);
    Value array;
    const size_t count = field.shape == Shape::Fixed ? field.count : field.shape == Shape::SampleMask ? 1 : length;
    while (array.size() < count) array.push_back(element(field));
    return array;
  }

  Value element(const Field& field) {
    switch (field.kind) {
      case Kind::Structure: return of(*field.structure);
      case Kind::Text: return fmt::format("\"text\"\n\\{}", ++next_);
      case Kind::Handle:
      case Kind::Library: return fmt::format("{:016x}", basic);
      case Kind::Float: return ++next_ + 0.25;
      case Kind::Signed32: return -++next_;
      case Kind::Unsigned16: return UINT16_MAX - ++next_;
      case Kind::Unsigned32: return UINT32_MAX - ++next_;
      default: return UINT64_MAX - ++next_;
    }
  }

  size_t choice_;
  int next_ = 0;
};

TEST_F(Schema, EveryStructureIsWrittenAsItWasRead) {
  const Object target{.hash = basic};
  std::set<std::pair<const Structure*, Value>> examples;
  for (const Structure* structure : every_structure()) {
    for (size_t source = 0; source <= VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_ADDRESS_EXT; ++source) {
      examples.emplace(structure, Example(source).of(*structure));
    }
  }
  for (const auto& [structure, json] : examples) {
    const fossil::Document document({Tag::GraphicsPipeline, 1}, object(Tag::GraphicsPipeline, 1, json.dump()).payload);
    fossil::Arena arena;
    std::vector<void*> slots;
    fossil::Decoder decoder(
        arena, Tag::GraphicsPipeline, [&](EntryKey) -> const Object& { return target; }, slots);
    EXPECT_EQ(Value::parse(fossil::encode(*structure, decoder.decode(*structure, document.object()))), json)
        << structure->name;
  }
}

TEST_F(Schema, ValuesReachTheirMembers) {
  const Pipeline pipeline = load(basics({object(Tag::GraphicsPipeline, 1, R"({"layout":"b",
      "stages":[{"stage":16,"name":"shade","module":"b","pNext":[{"sType":1000225001,"requiredSubgroupSize":32}],
                 "specializationInfo":{"dataSize":4,"data":"YWJjZA==","mapEntries":[{"constantID":7,"offset":2,"size":2}]}}],
      "pNext":[{"sType":1000470005,"flags":4294969408},
               {"sType":1000044002,"colorAttachmentFormats":[37,97],"viewMask":3},
               {"sType":1000232001,"colorAttachmentCount":2,"colorAttachmentLocations":[1,4294967295]},
               {"sType":1000232002,"colorAttachmentCount":2,"depthInputAttachmentIndex":5}]})")}));
  const auto& info = pipeline.root().as<VkGraphicsPipelineCreateInfo>();
  const auto* flags = static_cast<const VkPipelineCreateFlags2CreateInfoKHR*>(info.pNext);
  const auto* rendering = static_cast<const VkPipelineRenderingCreateInfo*>(flags->pNext);
  const auto* locations = static_cast<const VkRenderingAttachmentLocationInfoKHR*>(rendering->pNext);
  const auto* inputs = static_cast<const VkRenderingInputAttachmentIndexInfoKHR*>(locations->pNext);
  EXPECT_EQ(flags->flags, 0x1'0000'0000u | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
  EXPECT_EQ(rendering->colorAttachmentCount, 2u);
  EXPECT_EQ(rendering->pColorAttachmentFormats[1], VK_FORMAT_R16G16B16A16_SFLOAT);
  EXPECT_EQ(locations->pColorAttachmentLocations[1], VK_ATTACHMENT_UNUSED);
  EXPECT_EQ(inputs->pColorAttachmentInputIndices, nullptr);
  EXPECT_EQ(*inputs->pDepthInputAttachmentIndex, 5u);
  EXPECT_EQ(inputs->pNext, nullptr);

  const VkPipelineShaderStageCreateInfo& stage = info.pStages[0];
  EXPECT_STREQ(stage.pName, "shade");
  EXPECT_EQ(static_cast<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo*>(stage.pNext)->requiredSubgroupSize,
            32u);
  EXPECT_EQ(std::string_view(static_cast<const char*>(stage.pSpecializationInfo->pData), 4), "abcd");
  EXPECT_EQ(stage.pSpecializationInfo->pMapEntries[0].constantID, 7u);
  const auto& code = object_of(stage.module)->as<VkShaderModuleCreateInfo>();
  EXPECT_EQ(std::vector(code.pCode, code.pCode + code.codeSize / 4),
            (std::vector<uint32_t>{0x07230203, 0x10000, 0, 1, 0}));

  const Object* set = object_of(object_of(info.layout)->as<VkPipelineLayoutCreateInfo>().pSetLayouts[0]);
  const Object* sampler = object_of(set->as<VkDescriptorSetLayoutCreateInfo>().pBindings[0].pImmutableSamplers[0]);
  EXPECT_EQ(sampler->as<VkSamplerCreateInfo>().maxLod, 4.5f);
  EXPECT_EQ(pipeline.root().handle_slots.size(), 2u);
}

TEST_F(Schema, AnUnknownStructureMakesItsPipelineUnsupported) {
  Archive archive = open(basics({compute(1, basic, R"(,"pNext":[{"sType":1000999000}])"),
                                 object(Tag::RenderPass, 3, R"({"subpasses":[{}],"pNext":[{"sType":123456}]})"),
                                 object(Tag::GraphicsPipeline, 3, R"({"flags":2048,"renderPass":"3"})")}));
  EXPECT_EQ(reasons(archive),
            (Texts{"unknown structure with sType 1000999000 in the chain of VkComputePipelineCreateInfo",
                   "unknown structure with sType 123456 in the chain of VkRenderPassCreateInfo"}));
  for (const ListedPipeline& pipeline : list_archive(archive).pipelines) EXPECT_EQ(pipeline.fault, Status::Unsupported);
}

TEST_F(Schema, VersionFiveIsWrittenAndRead) {
  ArchiveWriter writer(5);
  const Pipeline original = load(basics({compute(1)}));
  for (const Object* part : original.objects) writer.add(part->kind, part->create_info, part->hash);
  const std::string bytes = writer.take_bytes();
  EXPECT_EQ(bytes[15], 5);
  EXPECT_EQ(rewritten(load_pipeline(open(bytes).bundle(0))), rewritten(original));
}

std::vector<std::string> payloads_of(std::string_view bundle) {
  std::vector<std::string> payloads;
  for (bundle.remove_prefix(archive_header_size); !bundle.empty();) {
    const EntryHeader header = parse_entry_header(bundle).header;
    payloads.push_back(unpack_payload(header, bundle.substr(entry_header_size, header.stored_size)));
    bundle.remove_prefix(entry_header_size + header.stored_size);
  }
  return payloads;
}

// The path of the first value of `original` that `copy` lacks, but for what loading clears on purpose.
std::string first_loss(const Value& original, const Value& copy) {
  if (original.is_primitive()) return original == copy ? "" : " = " + original.dump();
  if (original.is_array() && original.size() != copy.size()) return " has another length";
  size_t index = 0;
  for (const auto& [name, value] : original.items()) {
    const bool is_cleared = name.starts_with("basePipeline") || (name == "flags" && original.contains("layout"));
    if (is_cleared || (value.is_array() && value.empty() && original.is_object())) continue;
    const Value* other = original.is_array() ? &copy[index++] : copy.contains(name) ? &copy[name] : nullptr;
    const std::string loss = other ? first_loss(value, *other) : " is missing";
    if (!loss.empty()) return "/" + name + loss;
  }
  return "";
}

TEST_F(Schema, RealCapturesSurviveWritingAndReading) {
  SKIP_WITHOUT_REFERENCE();
  const std::vector<Path> corpus = {reference_folder() / "fossils", reference_folder() / "dxvk"};
  std::set<Digest> compared;
  size_t pipelines = 0;
  for (const ArchiveLocation& location : find_archives(corpus).archives) {
    Archive archive(location.path);
    for (size_t index = 0; index < archive.pipelines().size(); ++index) {
      if (archive.resolve(index).damage.ends_with("cut short by the end of the file")) continue;
      const std::string bundle = archive.bundle(index);
      const std::string written = rewritten(load_pipeline(bundle));
      ASSERT_TRUE(rewritten(load_pipeline(written)) == written) << location.name;
      const Texts before = payloads_of(bundle);
      const Texts after = payloads_of(written);
      ASSERT_EQ(before.size(), after.size());
      for (size_t i = 0; i < before.size(); ++i) {
        if (before[i] == after[i] || !compared.insert(digest_of(before[i])).second) continue;
        ASSERT_EQ(before[i].find('\0'), std::string::npos) << "a module of " << location.name << " changed";
        ASSERT_EQ(first_loss(Value::parse(before[i]), Value::parse(after[i])), "") << location.name;
      }
      ++pipelines;
    }
  }
  EXPECT_GT(pipelines, 2000u);
}

}  // namespace
}  // namespace fossilstat::handmade
