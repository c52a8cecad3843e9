#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "core/compression.h"
#include "db/fossil/find.h"
#include "db/fossil/tests/on_disk.h"
#include "db/fossil/tests/synthetic.h"

namespace fossilstat::handmade {
namespace {

namespace fs = std::filesystem;
using Archives = OnDisk;

TEST_F(Archives, EveryFormGivesTheSamePipeline) {
  std::vector<Entry> entries = basics({application(1, "game"), compute(7)});
  const Digest digest = open(entries).resolve(0).digest;
  ASSERT_NE(digest, Digest{});

  const std::string bytes = archive_of(entries);
  EXPECT_EQ(open(zstd_compress(bytes), "a.foz.zst").resolve(0).digest, digest);
  EXPECT_EQ(open(zstd_compress(bytes.substr(0, 99)) + zstd_compress(bytes.substr(99))).resolve(0).digest, digest);
  EXPECT_EQ(open(archive_of(entries, 5)).resolve(0).digest, digest);

  fs::create_directory(folder_ / "json");
  for (const Entry& entry : entries) {
    write_file(folder_ / "json" / fmt::format("{:02x}.{:016x}.json", static_cast<int>(entry.tag), entry.hash),
               entry.payload);
  }
  EXPECT_EQ(Archive(folder_ / "json").resolve(0).digest, digest);

  std::ranges::reverse(entries);
  entries.push_back(compute(7));
  for (Entry& entry : entries) entry.storage = entry.tag == Tag::ShaderModule ? Storage::Raw : Storage::Deflated;
  Archive shuffled = open(entries);
  EXPECT_EQ(shuffled.pipelines(), (std::vector<PipelineId>{{7, PipelineType::Compute}}));
  EXPECT_EQ(shuffled.resolve(0).digest, digest);
  EXPECT_EQ(shuffled.problems(), Texts{});
}

TEST_F(Archives, JsonMayBeSavedByAnEditor) {
  Entry edited = compute(1);
  edited.payload = "\xef\xbb\xbf\r\n" + edited.payload + "\r\n\r\n";
  EXPECT_EQ(reasons(basics({edited, application(1, "caf\xe9")})), Texts{""});
}

TEST_F(Archives, TheDigestFollowsContentAndNotHashes) {
  const std::vector<Entry> original = basics({application(1, "game"), compute(7)});
  std::set<Digest> digests = {open(original).resolve(0).digest};
  for (const Entry& change :
       {module(basic, 1), object(Tag::Sampler, basic, R"({"maxLod":5})"), application(1, "other"),
        object(Tag::SetLayout, basic, "{}"), object(Tag::PipelineLayout, basic, R"({"flags":2,"setLayouts":["b"]})"),
        compute(7, basic, R"(,"flags":1)")}) {
    std::vector<Entry> entries = original;
    *std::ranges::find(entries, change.tag, &Entry::tag) = change;
    EXPECT_TRUE(digests.insert(open(entries).resolve(0).digest).second) << change.payload;
  }
  EXPECT_FALSE(digests.contains(Digest{}));
  EXPECT_TRUE(
      digests.contains(open(basics({application(1, "game"), compute(7), compute(8), module(9)})).resolve(0).digest));
}

TEST_F(Archives, PipelinesThatShareAPayloadHaveTheirOwnDigests) {
  const std::string both = R"({"version":6,"graphicsPipelines":{"1":{"flags":2048},"2":{"flags":2049}}})";
  Archive archive = open({{Tag::GraphicsPipeline, 1, both}, {Tag::GraphicsPipeline, 2, both}});
  EXPECT_NE(archive.resolve(0).digest, archive.resolve(1).digest);
}

TEST_F(Archives, APipelineGetsTheRecordOfTheApplicationThatMadeIt) {
  const auto made_by = [](uint64_t record, uint64_t hash) { return link(record, {Tag::ComputePipeline, hash}); };
  Archive archive = open(basics({application(3, "third"), application(2, "second"), application(1, "first"), compute(1),
                                 compute(2), compute(3), compute(4), compute(5), made_by(3, 2), made_by(3, 3),
                                 made_by(2, 3), made_by(2, 4), made_by(1, 4), made_by(9, 5)}));
  Texts names;
  for (size_t index = 0; index < archive.pipelines().size(); ++index) {
    const Pipeline pipeline = load_pipeline(archive.bundle(index));
    names.emplace_back(pipeline.application.info->pApplicationName);
    EXPECT_EQ(pipeline.application.digest, archive.resolve(index).application);
    EXPECT_EQ(pipeline.application.features->features.robustBufferAccess, VK_TRUE);
  }
  EXPECT_EQ(names, (Texts{"first", "third", "second", "first", "first"}));
}

TEST_F(Archives, AnApplicationRecordIsOptional) {
  EXPECT_EQ(load(basics({compute(1)})).application.info, nullptr);
  const Entry blank{Tag::Application, 0, R"({"version":6,"applicationInfo":{},"physicalDeviceFeatures":{}})"};
  EXPECT_EQ(load(basics({blank, compute(1)})).application.info, nullptr);
}

TEST_F(Archives, NestedLibrariesComeOnceAndBeforeTheirUsers) {
  Archive archive =
      open(basics({ray_tracing(1, {2, 3}), ray_tracing(2, {4}), ray_tracing(3, {4}), ray_tracing(4, {})}));
  EXPECT_EQ(archive.resolve(0).libraries, (std::vector<size_t>{3, 1, 2}));
  const Pipeline pipeline = load_pipeline(archive.bundle(0));
  const auto library = [](const Object& user, size_t index) -> const Object& {
    return *object_of(user.as<VkRayTracingPipelineCreateInfoKHR>().pLibraryInfo->pLibraries[index]);
  };
  EXPECT_EQ(library(pipeline.root(), 1).hash, 3u);
  EXPECT_EQ(&library(library(pipeline.root(), 0), 0), &library(library(pipeline.root(), 1), 0));
}

TEST_F(Archives, ADerivativeStandsAlone) {
  const Pipeline pipeline = load(basics({compute(1, basic, R"(,"flags":5,"basePipelineHandle":"99")")}));
  const auto& info = pipeline.root().as<VkComputePipelineCreateInfo>();
  EXPECT_EQ(info.flags, VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT);
  EXPECT_EQ(info.basePipelineHandle, VK_NULL_HANDLE);
  EXPECT_EQ(info.basePipelineIndex, -1);
}

TEST_F(Archives, ABundleIsAnArchiveOfWhatOnePipelineNeeds) {
  Archive whole = open(basics({application(1, "game"), compute(1), compute(2, 5), module(5, 5)}));
  Archive part = open(whole.bundle(1), "part.foz");
  EXPECT_EQ(part.resolve(0).digest, whole.resolve(1).digest);
  EXPECT_EQ(list_archive(part).entry_counts, (std::map<Tag, size_t>{{Tag::Application, 1},
                                                                    {Tag::Sampler, 1},
                                                                    {Tag::SetLayout, 1},
                                                                    {Tag::PipelineLayout, 1},
                                                                    {Tag::ShaderModule, 1},
                                                                    {Tag::ComputePipeline, 1}}));
}

TEST_F(Archives, BytesThatChangeAfterResolvingAreNotUsed) {
  Archive archive = open(basics({compute(1, 5), module(5, 1)}));
  archive.resolve(0);
  std::ofstream(archive.path(), std::ios::binary) << archive_of(basics({compute(1, 5), module(5, 2)}));
  EXPECT_CONTAINS(error_of([&] { archive.bundle(0); }), "a.foz changed while it was being read");
}

TEST_F(Archives, ALargeCompressedArchiveIsReadFromDisk) {
  write_synthetic_archive(folder_ / "plain.foz", synthetic_pipelines(6, 1, 1 << 20));
  Archive archive = open(zstd_compress(read_file(folder_ / "plain.foz"), 1), "a.foz.zst");
  EXPECT_EQ(synthetic_number(load_pipeline(archive.bundle(5))), 6u);
}

TEST_F(Archives, ReadingAheadChangesNoResult) {
  std::vector<Entry> entries = basics({application(1, "game"),
                                       ray_tracing(1, {2}),
                                       ray_tracing(2, {}),
                                       ray_tracing(3, {3}),
                                       {Tag::ComputePipeline, 4, "{"},
                                       {Tag::Sampler, 4, "unused"}});
  for (uint64_t hash = 100; hash < 9000; ++hash) {
    entries.push_back(compute(hash, hash));
    if (hash % 100 != 0) entries.push_back(module(hash));
  }
  Archive plain = open(entries);
  Archive ahead(plain.path());
  ahead.read_ahead(4);
  for (size_t index = 0; index < plain.pipelines().size(); ++index) {
    const Resolution one = plain.resolve(index);
    const Resolution other = ahead.resolve(index);
    ASSERT_EQ(std::tie(one.digest, one.damage, one.size, one.libraries),
              std::tie(other.digest, other.damage, other.size, other.libraries));
  }
  plain.check_unused();
  ahead.check_unused();
  EXPECT_EQ(plain.problems().size(), 2u);
  EXPECT_EQ(ahead.problems(), plain.problems());
}

TEST_F(Archives, ManyArchivesHoldFewDescriptors) {
  const auto descriptors = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  std::vector<Archive> archives;
  for (int i = 0; i < 200; ++i) {
    archives.push_back(open(basics({compute(1)})));
    archives.push_back(open(zstd_compress(archive_of(basics({compute(1)}))), "a.foz.zst"));
  }
  for (Archive& archive : archives) EXPECT_EQ(archive.bundle(0), archives.front().bundle(0));
  EXPECT_LT(descriptors(), 140);
}

class Search : public OnDisk {
 protected:
  void touch(const std::vector<Path>& names) const {
    for (const Path& name : names) {
      fs::create_directories((folder_ / name).parent_path());
      write_file(folder_ / name, "");
    }
  }
  Texts names(std::vector<Path> paths) {
    for (Path& path : paths) path = folder_ / path;
    found_ = find_archives(paths);
    Texts texts;
    for (const ArchiveLocation& location : found_.archives) texts.push_back(location.name);
    return texts;
  }

  FoundArchives found_;
};

TEST_F(Search, NamesArchivesBelowTheirRoot) {
  touch({"c/b.foz", "c/sub/A.FOZ", "c/z.foz.zst", "c/notes.txt", "c/json/07.0000000000000001.json"});
  const Texts all = {"b.foz", "json", "sub/A.FOZ", "z.foz"};
  EXPECT_EQ(names({"c"}), all);
  EXPECT_EQ(names({"c/sub", "c/./b.foz", "c/"}), all);
  EXPECT_EQ(names({"c/notes.txt"}), Texts{"notes.txt"});
  EXPECT_EQ(found_.problems, Texts{});
}

TEST_F(Search, TellsNamesakesApart) {
  touch({"x/a.foz", "y/a.foz", "z/b.foz", "z/b.foz.zst"});
  EXPECT_EQ(names({"y", "x/a.foz", "z"}), (Texts{"b.foz", "b.foz.zst", "x/a.foz", "y/a.foz"}));
}

TEST_F(Search, FollowsLinksButNotLoops) {
  touch({"c/real/a.foz", "outside/b.foz"});
  fs::create_symlink("real", folder_ / "c/alias");
  fs::create_symlink("../outside", folder_ / "c/more");
  fs::create_symlink("..", folder_ / "c/real/up");
  fs::create_symlink("self.foz", folder_ / "c/self.foz");
  EXPECT_EQ(names({"c"}), (Texts{"more/b.foz", "real/a.foz"}));
  EXPECT_EQ(found_.problems, (Texts{(folder_ / "c/real/up").string() + ": symlink loop, not followed",
                                    "cannot read " + (folder_ / "c/self.foz").string() + ": symlink loop"}));
  EXPECT_TRUE(found_.all_readable);
}

TEST_F(Search, NamesWhatIsMissingOrEmpty) {
  touch({"c/notes.txt"});
  EXPECT_EQ(names({"c", "gone"}), Texts{});
  EXPECT_FALSE(found_.all_readable);
  EXPECT_CONTAINS(found_.problems.at(0), "c: no archives in this folder");
  EXPECT_CONTAINS(found_.problems.at(1), "gone: No such file");
}

}  // namespace
}  // namespace fossilstat::handmade
