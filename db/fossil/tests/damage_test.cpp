#include <fmt/core.h>

#include <algorithm>

#include "core/compression.h"
#include "core/error.h"
#include "db/fossil/archive_limits.h"
#include "db/fossil/bytes.h"
#include "db/fossil/tests/on_disk.h"

namespace fossilstat::handmade {
namespace {

using Damage = OnDisk;

// Where the words of an entry's header lie.
enum HeaderWord : size_t { StoredSize = 40, Flags = 44, Crc = 48, Size = 52 };

std::string with_word(std::string entry, HeaderWord word, uint32_t value) {
  fossil::write_as(entry.data() + word, value);
  return entry;
}

Entry deflated(Entry entry) {
  entry.storage = Storage::Deflated;
  return entry;
}

// Pipelines 1 and 3 are sound, and pipeline 2 needs the module 5.
std::string around(const std::string& module_five) {
  return archive_of(basics({compute(1)})) + module_five + compute(2, 5).bytes() + compute(3).bytes();
}

TEST_F(Damage, ACutAtAnyLengthKeepsAllThatIsWhole) {
  const std::vector<Entry> entries = basics({compute(1), deflated(module(5)), deflated(compute(2, 5)), compute(3)});
  const std::string bytes = archive_of(entries);
  size_t start = archive_header_size;
  size_t whole = 0;
  for (const Entry& entry : entries) {
    const size_t end = start + entry.bytes().size();
    for (size_t length = start; length < end; ++length) {
      const bool has_header = length >= start + entry_header_size;
      Texts expected(whole, "");
      if (has_header && pipeline_type_of(entry.tag))
        expected.emplace_back("compute pipeline: cut short by the end of the file");
      const std::string cut = problem(
          fmt::format("cut short inside the {} of the entry at byte {}", has_header ? "payload" : "header", start));
      Archive archive = open(bytes.substr(0, length));
      ASSERT_EQ(reasons(archive), expected) << length;
      ASSERT_EQ(archive.problems(), length == start ? Texts{} : Texts{cut}) << length;
    }
    whole += pipeline_type_of(entry.tag).has_value();
    start = end;
  }
  for (size_t length = 1; length < archive_header_size; ++length) {
    EXPECT_EQ(error_of([&] { open(bytes.substr(0, length)); }), problem("cut short inside the file's header"));
  }
}

TEST_F(Damage, ACompressedFileCutAtAnyLengthSaysSo) {
  const std::string first = zstd_compress(archive_of(basics({compute(1)})));
  const std::string bytes = first + zstd_compress(compute(2).bytes());
  for (size_t length = 4; length < bytes.size(); ++length) {
    if (length < first.size()) {
      ASSERT_EQ(error_of([&] { open(bytes.substr(0, length)); }), problem("the zstd data is cut short")) << length;
    } else if (length > first.size()) {
      Archive archive = open(bytes.substr(0, length));
      ASSERT_EQ(reasons(archive).at(0), "") << length;
      ASSERT_EQ(archive.problems().at(0), problem("the zstd data is cut short")) << length;
    }
  }
}

TEST_F(Damage, NoChangedByteGoesUnnoticedOrCostsAnotherPipeline) {
  const std::string before = archive_of(basics({compute(1)}));
  const std::string middle = deflated(module(5)).bytes() + compute(0x222, 5).bytes();
  for (size_t position = 0; position < middle.size(); ++position) {
    for (const char flip : {'\x01', '\x03', '\x80'}) {
      std::string changed = middle;
      changed[position] = static_cast<char>(changed[position] ^ flip);
      Archive archive = open(before + changed + compute(0x77).bytes());
      std::vector<uint64_t> readable;
      size_t complaints = 0;
      for (const ListedPipeline& pipeline : list_archive(archive).pipelines) {
        if (!pipeline.fault) readable.push_back(pipeline.id.hash);
        complaints += pipeline.fault.has_value();
      }
      ASSERT_EQ(readable, (std::vector<uint64_t>{1, 0x77})) << position;
      ASSERT_GT(complaints + archive.problems().size(), 0u) << position;
    }
  }
}

TEST_F(Damage, ABadModuleCostsOnlyItsPipelines) {
  const std::string raw = module(5).bytes();
  const std::string packed = deflated(module(5)).bytes();
  const auto coded = [](std::string_view json, const std::string& code = "") {
    Entry entry = object(Tag::ShaderModule, 5, json);
    entry.payload += '\0' + code;
    return entry.bytes();
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {with_word(raw, Crc, 1), "wrong CRC"},
      {with_word(packed, Crc, 1), "wrong CRC"},
      {with_word(raw, Size, 1), "its header gives a wrong size"},
      {with_word(packed, Size, 1), "its header gives a wrong size"},
      {with_word(packed, Size, 1000), "its header gives a wrong size"},
      {with_word(packed, Size, UINT32_MAX), "its header gives a wrong size"},
      {with_word(raw, Flags, 7), "unknown kind of compression"},
      {with_word(raw, Flags, 2), "corrupt compressed data"},
      {Entry{Tag::ShaderModule, 5, compute(5).payload}.bytes(), "its payload does not match its tag"},
      {Entry{Tag::ShaderModule, 5, module(6).payload}.bytes(), "its payload does not match its hash"},
      {Entry{Tag::ShaderModule, 5, "{"}.bytes(), "its payload is not a valid JSON object"},
      {Entry{Tag::ShaderModule, 5, R"({"version":7})"}.bytes(), "unknown format version 7"},
      {coded(R"({"codeSize":22})"), "its code has an impossible size"},
      {coded(R"({"codeSize":4000000000})"), "SPIR-V larger than the limit of 64 MiB"},
      {coded(R"({"codeSize":24,"varintOffset":0,"varintSize":5})", "12345"), "its code does not match its size"},
      {coded(R"({"codeSize":20,"varintOffset":1,"varintSize":5})", "12345"), "its code does not match its size"},
      {coded(R"({"codeSize":20,"varintOffset":0,"varintSize":6})", "123456"), "its code does not match its size"},
      {coded(R"({"codeSize":20,"varintOffset":0,"varintSize":5})", "12345"), "its code is not SPIR-V"},
      {coded(R"({"codeSize":20,"code":"AwIjBw=="})"), "base64 data does not match its size"}};
  for (const auto& [bytes, cause] : cases) {
    Archive archive = open(around(bytes));
    EXPECT_EQ(reasons(archive), (Texts{"", "shader module: " + cause, ""}));
  }
  Archive unchecked = open(around(with_word(raw, Crc, 0)));
  EXPECT_EQ(reasons(unchecked), Texts(3, ""));
}

TEST_F(Damage, ReadingGoesOnAfterAStoredSizeThatLies) {
  for (const uint32_t size : {0u, 9u, 150u, 5000u, UINT32_MAX}) {
    Archive archive = open(around(with_word(module(5).bytes(), StoredSize, size)));
    EXPECT_EQ(reasons(archive), (Texts{"", "shader module: its header gives a wrong size", ""})) << size;
    EXPECT_CONTAINS(archive.problems().at(0), problem("a wrong size or a corrupt header breaks the file in 1 place"));
  }
}

TEST_F(Damage, AHeaderReadOneByteLateIsNotBelieved) {
  Entry next = compute(1);
  next.payload.resize(0x100 + '0', ' ');  // its size then looks like a last digit of its name
  Archive archive = open(archive_of(basics()) + with_word(module(5).bytes(), StoredSize, module(5).payload.size() + 1) +
                         next.bytes());
  EXPECT_EQ(reasons(archive), Texts{""});
}

TEST_F(Damage, ASoundRepeatReplacesABadEntry) {
  Archive archive = open(around(with_word(module(5).bytes(), Crc, 1) + module(5).bytes()));
  EXPECT_EQ(reasons(archive), Texts(3, ""));
  EXPECT_EQ(archive.problems(), Texts{problem("damage in 1 record; another copy is used")});
}

TEST_F(Damage, EntriesThatNoPipelineUsesAreCheckedToo) {
  Archive archive = open(archive_of(basics({compute(1), {Tag::ShaderModule, 2, compute(2).payload}})) +
                         with_word(module(6).bytes(), Crc, 1) + with_word(module(7).bytes(), Crc, 1));
  EXPECT_EQ(reasons(archive), Texts{""});
  EXPECT_EQ(archive.problems(),
            (Texts{problem("shader module: its payload does not match its tag (1 record that no pipeline uses)"),
                   problem("shader module: wrong CRC (2 records that no pipeline uses)")}));
}

TEST_F(Damage, WhatIsMissingIsNamed) {
  const Texts names = {"sampler", "descriptor set layout", "pipeline layout", "shader module"};
  for (size_t i = 0; i < names.size(); ++i) {
    std::vector<Entry> entries = basics({compute(1)});
    entries.erase(entries.begin() + static_cast<ptrdiff_t>(i));
    EXPECT_EQ(reasons(entries), Texts{"missing " + names[i]});
  }
  EXPECT_EQ(reasons(basics({object(Tag::GraphicsPipeline, 1, R"({"renderPass":"9"})"), ray_tracing(2, {9}),
                            ray_tracing(3, {2}), ray_tracing(4, {0}), compute(5, 0)})),
            (Texts{"missing render pass", "missing pipeline library", "missing pipeline library",
                   "missing pipeline library", "missing shader module"}));
}

TEST_F(Damage, ACycleCostsThePipelinesThatReachIt) {
  const std::string cycle = "reference cycle among pipelines";
  EXPECT_EQ(reasons(basics({ray_tracing(1, {2}), ray_tracing(2, {3, 5}), ray_tracing(3, {2}), ray_tracing(4, {4}),
                            ray_tracing(5, {})})),
            (Texts{cycle, cycle, cycle, cycle, ""}));
  EXPECT_EQ(reasons(basics({compute(1, basic, R"(,"basePipelineHandle":"2")"),
                            compute(2, basic, R"(,"basePipelineHandle":"1")"), compute(3)})),
            (Texts{cycle, cycle, ""}));
}

TEST_F(Damage, ALongChainOfDerivativesIsNoDamage) {
  std::vector<Entry> entries = basics();
  for (uint64_t hash = 1; hash <= 20000; ++hash) {
    entries.push_back(compute(hash, basic, fmt::format(R"(,"basePipelineHandle":"{:x}")", hash + 1)));
  }
  EXPECT_EQ(open(entries).resolve(0).damage, "");
}

TEST_F(Damage, ABadApplicationRecordOrLinkIsAWarning) {
  Archive archive =
      open(basics({{Tag::Application, 1, "?"}, application(2, "sound"), {Tag::ApplicationLink, 1, "?"}, compute(1)}));
  EXPECT_STREQ(load_pipeline(archive.bundle(0)).application.info->pApplicationName, "sound");
  EXPECT_CONTAINS(archive.problems().at(0), problem("application record: its payload is not a valid JSON object"));
  EXPECT_CONTAINS(archive.problems().at(1), problem("application link: its payload is not a valid JSON object"));
}

TEST_F(Damage, OtherFilesAreRefusedForWhatTheyAre) {
  std::string cache_entry = module(1).bytes();
  cache_entry.replace(0, 40, "5f1e0c9ab37d42e8861f0d2c7b9a4e3d10c2f7aa");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "the file is empty"},
      {"GIF89a", "not a Fossilize archive"},
      {zstd_compress("Database,Pipeline type,Pipeline hash"), "not a Fossilize archive"},
      {"version https://git-lfs.github.com/spec/v1\n", "this is a Git LFS pointer; run `git lfs pull`"},
      {archive_header(4), "archive version 4, but only versions 5 and 6 can be read"},
      {archive_header(7), "archive version 7, but only versions 5 and 6 can be read"},
      {archive_header() + cache_entry, "holds no pipelines; it looks like a Mesa disk cache, which also ends in .foz"}};
  for (const auto& bad : cases) EXPECT_EQ(error_of([&] { open(bad.first); }), problem(bad.second));
}

TEST_F(Damage, StateThatWouldCrashADriverIsRefused) {
  const auto graphics = [](std::string_view members) {
    return object(Tag::GraphicsPipeline, 1, fmt::format(R"({{"layout":"b","renderPass":"b",{}}})", members));
  };
  const auto specialized = [](std::string_view info) {
    return object(
        Tag::ComputePipeline, 1,
        fmt::format(R"({{"layout":"b","stage":{{"stage":32,"name":"m","module":"b","specializationInfo":{}}}}})",
                    info));
  };
  const std::vector<std::pair<Entry, std::string>> cases = {
      {graphics(R"("subpass":1)"), "its subpass does not exist"},
      {graphics(R"("stages":[])"), "it has no vertex or mesh stage"},
      {graphics(R"("stages":[{"stage":1,"name":"m","module":"b"}])"), "\"rasterizationState\" is missing"},
      {graphics(R"("stages":[{"stage":3,"name":"m","module":"b"}])"), "a stage is of no single kind"},
      {graphics(R"("stages":[{"stage":1,"module":"b"}])"), "a stage has no entry point"},
      {graphics(R"("stages":7)"), "\"stages\" is not an array"},
      {graphics(R"("subpass":"x")"), "\"subpass\" is not a 32-bit number"},
      {graphics(R"("viewportState":{"viewportCount":2,"viewports":[{}]})"), "\"viewports\" does not match its count"},
      {graphics(R"("viewportState":{"scissorCount":4000000000})"), "\"scissors\" does not match its count"},
      {graphics(R"("multisampleState":{"rasterizationSamples":64,"sampleMask":[1]})"),
       "\"sampleMask\" does not match its count"},
      {graphics(R"("viewportState":{"pNext":[{"sType":1000582001,"depthClampMode":1}]})"),
       "\"depthClampRange\" is missing"},
      {graphics(R"("stages":[{"pNext":[{"sType":1000135006,"mappings":[{}]}]}])"), "\"sourceData\" is missing"},
      {specialized(R"({"dataSize":1000000000000,"data":"AAAA"})"), "base64 data does not match its size"},
      {specialized(R"({"dataSize":3,"data":"AAAA","mapEntries":[{"size":4}]})"), "lies outside its data"},
      {object(Tag::RayTracingPipeline, 1, R"({"layout":"b","groups":[{}]})"),
       "a group uses a stage that does not exist"}};
  for (const auto& [pipeline, cause] : cases) EXPECT_CONTAINS(reasons(basics({pipeline})).at(0), cause);

  const Entry pass = object(Tag::RenderPass, 2, R"({"subpasses":[{"colorAttachments":[{"attachment":0}]}]})");
  EXPECT_EQ(reasons({pass, object(Tag::GraphicsPipeline, 1, R"({"renderPass":"2"})")}),
            Texts{"render pass: a subpass uses an attachment that does not exist"});
}

using ArchiveLimits = OnDisk;

TEST_F(ArchiveLimits, LibraryDepth) {
  std::vector<Entry> entries = basics({ray_tracing(1, {})});
  for (uint64_t depth = 1; depth <= 300; ++depth) entries.push_back(ray_tracing(depth + 1, {depth, depth}));
  Texts expected(301, "libraries nested deeper than the limit of 16");
  std::fill_n(expected.begin(), archive_limits::library_depth + 1, "");
  EXPECT_EQ(reasons(entries), expected);
}

TEST_F(ArchiveLimits, JsonDepth) {
  const auto of_depth = [](uint64_t depth) {
    return compute(depth, basic, R"(,"x":)" + std::string(depth - 3, '[') + "0" + std::string(depth - 3, ']'));
  };
  const std::string refusal = "compute pipeline: JSON nested deeper than the limit of 32";
  EXPECT_EQ(reasons(basics({of_depth(32), of_depth(33), of_depth(100000)})), (Texts{"", refusal, refusal}));
}

TEST_F(ArchiveLimits, JsonSize) {
  EXPECT_EQ(reasons(basics({compute(1, basic, std::string(archive_limits::json_bytes, ' '))})),
            Texts{"compute pipeline: JSON larger than the limit of 8 MiB"});
}

// A deflated entry can claim a thousand times its stored size, and is not inflated to find out.
std::string module_claiming(uint64_t hash, uint32_t size) {
  return with_word(with_word(Entry{Tag::ShaderModule, hash, std::string(100000, 'x')}.bytes(), Flags, 2), Size, size);
}

TEST_F(ArchiveLimits, EntrySize) {
  Archive archive = open(around(module_claiming(5, archive_limits::entry_bytes + 1)));
  EXPECT_EQ(reasons(archive), (Texts{"", "shader module: larger than the limit of 96 MiB", ""}));
}

TEST_F(ArchiveLimits, PipelineSize) {
  std::string bytes =
      archive_of({object(Tag::GraphicsPipeline, 1, R"({"stages":[{"module":"1"},{"module":"2"},{"module":"3"}]})")});
  for (const uint64_t hash : {1, 2, 3}) bytes += module_claiming(hash, archive_limits::entry_bytes);
  EXPECT_EQ(open(bytes).resolve(0).damage, "the pipeline's entries exceed the limit of 256 MiB");
}

TEST_F(ArchiveLimits, Inflation) {
  std::string bytes = zstd_compress(archive_header());
  const std::string zeros = zstd_compress(std::string(archive_limits::mebibyte, '\0'));
  for (int i = 0; i < 1000; ++i) bytes += zeros;
  EXPECT_CONTAINS(error_of([&] { open(bytes); }), problem("inflates to more than the limit of 1000 times its size"));
}

}  // namespace
}  // namespace fossilstat::handmade
