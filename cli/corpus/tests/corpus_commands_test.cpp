#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/tests/support.h"
#include "core/text.h"
#include "db/fossil/find.h"
#include "db/fossil/listing.h"
#include "db/fossil/tests/handmade.h"
#include "db/fossil/tests/synthetic.h"

namespace fossilstat {
namespace {

namespace fs = std::filesystem;
using namespace handmade;

class CorpusCommands : public testing::Test {
 protected:
  CommandResult call(const std::vector<std::string>& words) const { return run_fossilstat(folder_.path(), words); }
  void write(const Path& name, const std::vector<Entry>& entries) const {
    write_file(folder_ / name, archive_of(entries));
  }

  TemporaryFolder folder_;
};

TEST_F(CorpusCommands, InfoListsPipelinesAndCountsDamage) {
  write("a.foz", basics({application(1, "game\\u001b[2J"), compute(1), compute(2, 9), compute(3, 9),
                         ray_tracing(4, {5}), ray_tracing(5, {})}));
  const CommandResult result = call({"info", "a.foz"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, R"(a.foz: 5 pipelines
  application "game\x1b[2J", engine "", Vulkan 1.1.0
  1 application record
  1 sampler
  1 descriptor set layout
  1 pipeline layout
  1 shader module
  1 render pass
  3 compute pipelines
  2 ray tracing pipelines
  2 pipelines damaged: missing shader module

  0000000000000001  compute      compute, 20 bytes of SPIR-V
  0000000000000002  compute      damaged: missing shader module
  0000000000000003  compute      damaged: missing shader module
  0000000000000004  ray tracing  ray generation, links 1, 20 bytes of SPIR-V
  0000000000000005  ray tracing  ray generation, 20 bytes of SPIR-V
)");
  EXPECT_LACKS(call({"info", "a.foz", "--summary"}).out, "0000000000000001");
  const std::string json = call({"info", "a.foz", "--json"}).out;
  EXPECT_CONTAINS(json, R"("name": "game\u001b[2J")");
  EXPECT_CONTAINS(json, R"("reason": "missing shader module")");
}

TEST_F(CorpusCommands, InfoGoesOnAfterAnUnreadableFileAndFails) {
  write_file(folder_ / "a.foz", "");
  write("b.foz", basics({compute(1)}));
  const CommandResult result = call({"info", "a.foz", "b.foz"});
  EXPECT_EQ(result.status, 2);
  EXPECT_CONTAINS(result.err, "a.foz: the file is empty");
  EXPECT_CONTAINS(result.out, "b.foz: 1 pipeline\n");
}

TEST_F(CorpusCommands, ExtractTakesAHashAsPeopleTypeIt) {
  write("a.foz", basics({compute(0xabc0'0000'0000'0001), compute(0xabd0'0000'0000'0002), compute(0x17)}));
  const std::vector<std::pair<std::string, uint64_t>> spellings = {
      {"abc0000000000001", 0xabc0'0000'0000'0001}, {"0xABD", 0xabd0'0000'0000'0002}, {"17", 0x17}};
  for (const auto& [typed, hash] : spellings) {
    ASSERT_EQ(call({"extract", "a.foz", typed, "-o", "out.foz"}).status, 0);
    EXPECT_EQ(Archive(folder_ / "out.foz").pipelines(), (std::vector<PipelineId>{{hash, PipelineType::Compute}}));
  }
}

TEST_F(CorpusCommands, EveryCommandSeesASteamGameAlike) {
  const Path captures = "steamapps/shadercache/7/fozpipelinesv6";
  fs::create_directories(folder_ / captures);
  write_file(folder_ / "steamapps/appmanifest_7.acf", R"("AppState" { "name" "Dr. \"Q\", 1/2" })");
  // A pipeline is the last entry of its archive. Both numbered files get the second, and neither gets its module.
  write_synthetic_archive(folder_ / "whole.foz", synthetic_pipelines(2));
  const std::string whole = read_file(folder_ / "whole.foz");
  const size_t last = whole.rfind(fmt::format("{:024x}{:016x}", static_cast<int>(Tag::ComputePipeline), 2));
  write_file(folder_ / captures / "steam_pipeline_cache.foz", whole.substr(0, last));
  for (const char* name : {"steamapprun_pipeline_cache.1.foz", "steamapprun_pipeline_cache.2.foz"}) {
    write_file(folder_ / captures / name, archive_header() + whole.substr(last));
  }

  EXPECT_CONTAINS(call({"info", "steamapps"}).out, R"(2 pipelines
  named "Dr_ "Q", 1_2.7", in 3 files)");
  const CommandResult first = call({"run", "a", "steamapps"});
  EXPECT_CONTAINS(first.out, "2 compiled");
  EXPECT_EQ(first.status, 0);
  EXPECT_CONTAINS(call({"run", "b", captures}).out, "2 reused");
  for (const std::string shard : {"1", "2"}) {
    EXPECT_CONTAINS(call({"run", "c", "steamapps/shadercache", "--shard", shard + "/2", "--db", shard + ".db"}).out,
                    "1 compiled");
  }
  EXPECT_CONTAINS(call({"report", "a", "b", "--apps", R"(Dr_ "Q", 1_2)"}).out, "Totals from 0 (0.00% of 2)");
  EXPECT_CONTAINS(call({"show", "b", "0000000000000002"}).out, "s_endpgm");

  ASSERT_EQ(call({"extract", "steamapps", "2", "-o", "out.foz"}).status, 0);
  EXPECT_EQ(read_file(folder_ / "out.foz"), Archive(folder_ / "whole.foz").bundle(1));
}

TEST_F(CorpusCommands, ExtractFindsAPipelineOfANumberedFileByItsBase) {
  write("game.foz", basics({compute(1)}));
  write("game.1.foz", {compute(2)});
  ASSERT_EQ(call({"extract", "game.foz", "2", "-o", "out.foz"}).status, 0);
  EXPECT_EQ(Archive(folder_ / "out.foz").resolve(0).damage, "");
  EXPECT_CONTAINS(call({"extract", "game.1.foz", "2", "-o", "game.foz"}).err, "would overwrite the input game.foz");
}

TEST_F(CorpusCommands, RefusalsLeaveFilesAlone) {
  write("a.foz", basics({compute(0xab00'0000'0000'0001), compute(0xab00'0000'0000'0002), compute(3, 9)}));
  write("out.foz", {});
  write_file(folder_ / "bad.comp", "#version 450\noops");
  const std::string before = read_file(folder_ / "a.foz");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"extract", "a.foz", "ab", "-o", "out.foz"}, "a.foz: 2 pipelines start with ab"},
      {{"extract", "a.foz", "77", "-o", "out.foz"}, "a.foz: no pipeline 77"},
      {{"extract", "a.foz", "xyz", "-o", "out.foz"}, "'xyz' is not a pipeline hash"},
      {{"extract", "a.foz", "3", "-o", "out.foz"}, "is damaged: missing shader module"},
      {{"extract", "a.foz", "3", "-o", "./a.foz"}, "would overwrite the input"},
      {{"extract", "a.foz", "ab00000000000001", "-o", "/dev/full"}, "/dev/full: No space left"},
      {{"extract", ".", "3", "-o", "out.foz"}, "would overwrite the input ./out.foz"},
      {{"pack", "bad.comp"}, "-o FILE"},
      {{"pack", "-o", "first.comp", "bad.comp"}, "must end in .foz"},
      {{"pack", "gone.comp", "-o", "out.foz"}, "gone.comp: No such file"},
      {{"pack", "bad.comp", "-o", "out.foz"}, "bad.comp does not compile"}};
  for (const auto& [words, message] : cases) {
    const CommandResult result = call(words);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_CONTAINS(result.err, message);
  }
  EXPECT_EQ(read_file(folder_ / "a.foz"), before);
  EXPECT_EQ(read_file(folder_ / "out.foz"), archive_header());
}

TEST_F(CorpusCommands, PackGivesTheSamePipelineFromGlslAndFromSpirv) {
  const CommandResult glsl = call({"pack", source_folder() / "samples/parallel/softmax.comp", "-o", "a.foz"});
  EXPECT_EQ(glsl.status, 0) << glsl.err;
  EXPECT_CONTAINS(glsl.out, "  compute      softmax\n");
  EXPECT_EQ(call({"pack", build_folder() / "samples/softmax.comp.spv", "-o", "b.foz"}).out, glsl.out);
}

TEST_F(CorpusCommands, TheBuildPacksEverySample) {
  std::set<std::string> sources;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source_folder() / "samples")) {
    const Path& file = entry.path();
    if (std::set<Path>{".vert", ".frag", ".comp"}.contains(file.extension())) sources.insert(file.stem());
  }
  std::set<std::string> packed;
  for (const ArchiveLocation& location : find_archives(std::vector{build_folder() / "samples"}).archives) {
    Archive archive(location.path);
    for (const ListedPipeline& pipeline : list_archive(archive).pipelines) packed.insert(pipeline.label);
  }
  EXPECT_EQ(packed, sources);
  EXPECT_GE(packed.size(), 40u);
}

TEST_F(CorpusCommands, ARunNamesEachBadInputOnceAndReplaysTheRest) {
  const Path corpus = folder_ / "corpus";
  fs::create_directory(corpus);
  write_synthetic_archive(corpus / "good.foz", synthetic_pipelines(3));
  const std::string good = read_file(corpus / "good.foz");
  const auto after_good = [&](const Path& name, const std::string& more) { write_file(corpus / name, good + more); };
  const auto bytes_of = [](const std::vector<Entry>& entries) {
    return archive_of(entries).substr(archive_header_size);
  };
  const auto changed = [](std::string bytes, size_t position) { return bytes.replace(position, 1, "!"); };

  after_good("header.foz", compute(9).bytes().substr(0, 30));
  after_good("payload.foz", compute(9).bytes().substr(0, 70));
  after_good("crc.foz", changed(compute(9).bytes(), 70));
  after_good("size.foz", changed(compute(9).bytes(), 54));
  after_good("tag.foz", Entry{Tag::GraphicsPipeline, 9, compute(9).payload}.bytes());
  after_good("unused.foz", Entry{Tag::ShaderModule, 9, compute(9).payload}.bytes());
  after_good("module.foz", bytes_of(basics({compute(7, 9), compute(8, 9), compute(9, 9)})));
  after_good("layout.foz", bytes_of({module(basic), compute(9)}));
  after_good("cycle.foz", bytes_of(basics({ray_tracing(8, {9}), ray_tracing(9, {8})})));
  after_good("newer.foz", bytes_of(basics({compute(9, basic, R"(,"pNext":[{"sType":1000999000}])")})));
  write_file(corpus / "empty.foz", "");
  write_file(corpus / "text.foz", "hello");
  write_file(corpus / "cache.foz", archive_header() + module(1).bytes().replace(0, 8, "5f1e0c9a"));
  fs::create_symlink(".", corpus / "loop");

  const CommandResult result = call({"run", "r", "corpus", "-j1", "--worker", build_folder() / "replay/faulty-worker"});
  EXPECT_EQ(result.status, 0);
  const std::string output = result.out + result.err;
  EXPECT_CONTAINS(output, "33 compiled, 1 unsupported, 10 damaged");
  const std::vector<std::pair<std::string, std::string>> lines = {
      {"header.foz", "cut short inside the header"},
      {"payload.foz", "cut short inside the payload"},
      {"crc.foz", "1 damaged: compute pipeline: wrong CRC"},
      {"size.foz", "its header gives a wrong size"},
      {"tag.foz", "does not match its tag"},
      {"unused.foz", "does not match its tag"},
      {"module.foz", "3 damaged: missing shader module"},
      {"layout.foz", "missing pipeline layout"},
      {"cycle.foz", "2 damaged: reference cycle"},
      {"newer.foz", "unsupported: unknown structure with sType 1000999000"},
      {"empty.foz", "empty"},
      {"text.foz", "not a Fossilize archive"},
      {"cache.foz", "Mesa disk cache"},
      {"corpus/loop", "symlink loop"}};
  for (const auto& expected : lines) {
    const auto says_it = [&](std::string_view line) {
      return line.find(expected.first) != std::string::npos && line.find(expected.second) != std::string::npos;
    };
    EXPECT_EQ(std::ranges::count_if(split(output, '\n'), says_it), 1) << expected.first << " in\n" << output;
  }
}

}  // namespace
}  // namespace fossilstat
