// Captures that are split over files: Steam's folders, and Fossilize's numbered files.
#include <fmt/core.h>

#include <random>

#include "core/compression.h"
#include "db/fossil/find.h"
#include "db/fossil/manifest.h"
#include "db/fossil/tests/on_disk.h"

namespace fossilstat::handmade {
namespace {

class Split : public OnDisk {
 protected:
  void put(const Path& name, std::string_view bytes) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::filesystem::remove(folder_ / name);
    write_file(folder_ / name, bytes);
  }
  void put(const Path& name, const std::vector<Entry>& entries) const { put(name, archive_of(entries)); }

  // Pipeline 2 is in two numbered files, and 3 needs a module of the other one.
  void put_game(const Path& captures) const {
    put(captures / "steam_pipeline_cache.foz", basics({application(1, "game"), compute(1)}));
    put(captures / first_, {compute(2), module(5, 5)});
    put(captures / second_, {compute(2), compute(3, 5)});
    put(captures / "steam_pipeline_cache_whitelist.foz",
        {{Tag::ComputePipeline, 1, ""}, {Tag::ComputePipeline, 9, ""}});
    put(captures / "replay_cache.0123456789abcdef.foz", std::vector<Entry>{{Tag::ShaderModule, basic, ""}});
    put(captures / "steamapprun_pipeline_cache.last_use.1.foz",
        std::vector<Entry>{{Tag::ComputePipeline, 8, "12345678"}});
    put(captures / "steamapprun_pipeline_cache.3.foz", "");
  }
  void put_manifest(const Path& library, int id, std::string_view name) const {
    put(library / fmt::format("appmanifest_{}.acf", id),
        fmt::format("\"AppState\"\n{{\n\t\"name\"\t\t\"{}\"\n}}\n", name));
  }
  static std::string driver_cache() {
    return archive_header() + module(1).bytes().replace(0, 40, "5f1e0c9ab37d42e8861f0d2c7b9a4e3d10c2f7aa");
  }

  FoundArchives find(std::vector<Path> paths) const {
    for (Path& path : paths) path = folder_ / path;
    return find_archives(paths);
  }
  // "NAME: HASH HASH!" for each archive, with a mark on what is damaged, and then every problem.
  Texts seen(const std::vector<Path>& paths) const {
    const FoundArchives found = find(paths);
    Texts texts;
    Texts problems = found.problems;
    for (const ArchiveLocation& location : found.archives) {
      Archive archive(location);
      std::string& text = texts.emplace_back(location.name + ":");
      for (const ListedPipeline& listed : list_archive(archive).pipelines) {
        text += fmt::format(" {:x}{}", listed.id.hash, listed.fault ? "!" : "");
      }
      problems.insert(problems.end(), archive.problems().begin(), archive.problems().end());
    }
    const std::string root = (folder_ / "").string();
    for (const std::string& problem : problems)
      texts.push_back(problem.substr(problem.starts_with(root) ? root.size() : 0));
    return texts;
  }
  Texts records(const Path& path) const {
    Archive archive(find({path}).archives.at(0));
    Texts names;
    for (size_t index = 0; index < archive.pipelines().size(); ++index) {
      const Pipeline pipeline = load_pipeline(archive.bundle(index));
      names.emplace_back(pipeline.application.info ? pipeline.application.info->pApplicationName : "none");
    }
    return names;
  }

  const Path game_ = "steamapps/shadercache/570";
  const Path captures_ = game_ / "fozpipelinesv6";
  const Path bucket_ = "steamapprun_pipeline_cache.5a1b2c3d4e5f6071";
  const Path first_ = bucket_ / "steamapprun_pipeline_cache.00000000000000aa.1.foz";
  const Path second_ = bucket_ / "steamapprun_pipeline_cache.00000000000000aa.2.foz";
};

TEST_F(Split, AGameIsOneApplicationFromWhereverItIsReached) {
  put_game(captures_);
  put_manifest("steamapps", 570, "Dota 2");
  for (const Path& other : {game_ / "mesa_shader_cache_sf/1f/RADV/foz_cache.foz", game_ / "transcoded_video.foz",
                            game_ / "fozmediav1/video.foz", captures_ / "foz_cache.foz",
                            Path("steamapps/shadercache/730/mesa_shader_cache_sf/foz_cache.foz"),
                            Path("steamapps/common/Dota 2/shipped.foz")}) {
    put(other, driver_cache());
  }
  std::filesystem::create_directories(folder_ / "steamapps/compatdata/570");
  std::filesystem::create_symlink("/", folder_ / "steamapps/compatdata/570/z:");
  std::vector<Path> by_star;
  for (const auto& entry : std::filesystem::directory_iterator(folder_ / captures_)) by_star.push_back(entry.path());

  for (const std::vector<Path>& paths : std::vector<std::vector<Path>>{{"."},
                                                                       {"steamapps"},
                                                                       {"steamapps/shadercache/"},
                                                                       {game_},
                                                                       {captures_ / "."},
                                                                       {captures_ / bucket_ / ".."},
                                                                       {captures_, "steamapps", captures_ / first_},
                                                                       by_star}) {
    EXPECT_EQ(seen(paths), Texts{"Dota 2.570: 1 2 3"}) << paths[0];
  }
  EXPECT_EQ(seen({captures_ / bucket_}), Texts{"Dota 2.570: 2 3"});
}

TEST_F(Split, ACopyIsNamedByItsFolder) {
  put_game("a/570/fozpipelinesv6");
  put_game("a/renamed");
  put("a/renamed/mine.foz", basics({compute(7)}));
  put("a/lone/steam_pipeline_cache.foz", basics({compute(8)}));
  EXPECT_EQ(seen({"a"}),
            (Texts{"570: 1 2 3", "lone/steam_pipeline_cache.foz: 8", "renamed: 1 2 3", "renamed/mine.foz: 7"}));
  put_manifest("a", 570, "Dota 2");
  EXPECT_EQ(seen({"a/570"}), Texts{"Dota 2.570: 1 2 3"});
}

TEST_F(Split, TheManifestIsFoundThroughALinkToAnotherDisk) {
  put_game("card/570/fozpipelinesv6");
  put_manifest("steamapps", 570, "Dota 2");
  std::filesystem::create_symlink("../card", folder_ / "steamapps/shadercache");
  for (const Path& path : {Path("steamapps"), Path("steamapps/shadercache"), game_, captures_}) {
    EXPECT_EQ(seen({path}), Texts{"Dota 2.570: 1 2 3"}) << path;
  }
}

TEST_F(Split, GamesOfOneNameStayApart) {
  for (const auto& [library, id] : {std::pair("a", 1), {"a", 2}, {"b", 2}}) {
    put(fmt::format("{}/shadercache/{}/fozpipelinesv6/steam_pipeline_cache.foz", library, id), basics({compute(id)}));
    put_manifest(library, id, R"(../A.B\\C, \"D\"\n/)");
  }
  const std::string title = R"(___A_B_C, "D" _)";
  EXPECT_EQ(seen({"a"}), (Texts{title + ".1: 1", title + ".2: 2"}));
  EXPECT_EQ(seen({"b", "a"}),
            (Texts{title + ".1: 1", "a/shadercache/" + title + ".2: 2", "b/shadercache/" + title + ".2: 2"}));
}

TEST_F(Split, AManifestWithNoNameIsAWarning) {
  put_game(captures_);
  put("steamapps/appmanifest_570.acf", "\"AppState\" { \"name\" \"Dota");
  EXPECT_EQ(
      seen({game_}),
      (Texts{
          "570: 1 2 3",
          "steamapps/appmanifest_570.acf: not UTF-8 text with a game's \"name\" in it; the application is named 570"}));
}

TEST(Manifests, TheNameIsReadHoweverItIsWritten) {
  const std::vector<std::pair<std::string, std::optional<std::string>>> cases = {
      {"\xef\xbb\xbf\"AppState\"\r\n{\r\n\t\"Name\"\t\t\"Caf\xc3\xa9\"\r\n}\r\n", "Caf\xc3\xa9"},
      {"// \"name\" \"no\"\rappstate{NAME Portal}", "Portal"},
      {R"("AppState" { "UserConfig" { "name" "no" } "installdir" "name" "x" "" [$WIN32] "name" " {a} // b " })",
       "{a} // b"},
      {R"("AppState" { "dir" "C:\\" "name" "a\"b\\c\d\te" })", "a\"b\\c\\d\te"},
      {R"("AppState" { "name" { "english" "no" } })", std::nullopt},
      {R"("AppState" { "name" " " })", std::nullopt},
      {R"(}} "name" "no" "x" { "name" "cut\)", std::nullopt},
      {std::string(100000, '{'), std::nullopt}};
  for (const auto& [text, name] : cases) EXPECT_EQ(fossil::game_in_manifest(text), name) << text.substr(0, 99);
}

TEST_F(Split, OneFileGivesItsOwnPipelinesUnderItsOwnName) {
  put_game(captures_);
  EXPECT_EQ(seen({captures_ / second_}), Texts{second_.filename().string() + ": 2 3"});
  EXPECT_EQ(records(captures_ / second_), Texts(2, "game"));
  EXPECT_EQ(seen({captures_ / "replay_cache.0123456789abcdef.foz"}),
            Texts{(captures_ /
                   "replay_cache.0123456789abcdef.foz: holds no pipelines; it is a list of hashes, a cache or empty")
                      .string()});

  put(captures_ / first_, "no archive");
  EXPECT_EQ(seen({captures_ / "steam_pipeline_cache.foz"}), Texts{"steam_pipeline_cache.foz: 1"});
}

TEST_F(Split, ABorrowedLibraryIsNoPipelineOfTheArchive) {
  put("g.foz", basics({ray_tracing(1, {})}));
  put("g.1.foz", {ray_tracing(2, {1}), ray_tracing(3, {2})});
  Archive archive(find({"g.1.foz"}).archives.at(0));
  EXPECT_EQ(reasons(archive), Texts(2, ""));
  EXPECT_EQ(archive.resolve(1).libraries, std::vector<size_t>{0});
}

TEST_F(Split, AnySplitGivesTheDigestsOfTheWhole) {
  const std::vector<Entry> entries = basics(
      {application(1, "game"), module(5, 5), compute(1), compute(2, 5), ray_tracing(3, {4}), ray_tracing(4, {})});
  Archive whole = open(entries);
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    std::vector<std::vector<Entry>> files(4);
    for (const Entry& entry : entries) {
      for (int copy = 0; copy < 2; ++copy) files[random() % files.size()].push_back(entry);
    }
    for (size_t i = 0; i < files.size(); ++i) put(captures_ / fmt::format("{}.foz", i), files[i]);
    Archive archive(find({game_}).archives.at(0));
    ASSERT_EQ(archive.pipelines(), whole.pipelines());
    for (size_t i = 0; i < whole.pipelines().size(); ++i) {
      ASSERT_EQ(archive.resolve(i).digest, whole.resolve(i).digest);
      ASSERT_EQ(archive.bundle(i), whole.bundle(i));
    }
  }
}

TEST_F(Split, ADamagedCopyDoesNotHideASoundOne) {
  for (const Entry& entry : {module(5), compute(2, 5)}) {
    std::string flipped = entry.bytes();
    flipped[entry_header_size] ^= 1;
    std::string unchecked = flipped;
    unchecked.replace(48, 4, 4, '\0');
    const std::string cut = entry.bytes().substr(0, entry_header_size + 3);
    for (const std::string& bad : {flipped, unchecked, cut, Entry{entry.tag, entry.hash, ""}.bytes()}) {
      for (const auto& [damaged, sound] : {std::pair("a.foz", "b.foz"), {"b.foz", "a.foz"}}) {
        put(captures_ / damaged,
            archive_of(basics({application(1, "game"), entry.tag == Tag::ShaderModule ? compute(2, 5) : module(5)})) +
                bad);
        put(captures_ / sound, std::vector{entry});
        ASSERT_EQ(seen({game_}).at(0), "570: 2");
        const Texts alone = seen({captures_ / damaged});
        ASSERT_EQ(alone.at(0), damaged + std::string(": 2"));
        ASSERT_EQ(alone.size(), 2u);
        EXPECT_CONTAINS(alone[1], damaged);
      }
    }
  }
}

TEST_F(Split, AnUnreadableFileCostsOnlyWhatItHeld) {
  put_game(captures_);
  put(captures_ / first_, "no archive");
  EXPECT_EQ(seen({game_}), (Texts{"570: 1 2 3!", (captures_ / first_).string() + ": not a Fossilize archive",
                                  captures_.string() + ": lacks 1 shader module (0000000000000005); if the capture has "
                                                       "more files, put them beside it under their own names"}));
}

TEST_F(Split, WhatIsLackingTakesOneLine) {
  put("g.1.foz",
      {compute(1, 5), compute(2, 6), compute(3, 6), object(Tag::GraphicsPipeline, 4, R"({"renderPass":"8"})"),
       object(Tag::GraphicsPipeline, 5, R"({"renderPass":"9"})")});
  EXPECT_EQ(
      seen({"g.1.foz"}),
      (Texts{
          "g.1.foz: 1! 2! 3! 4! 5!",
          "g.1.foz: lacks 1 pipeline layout (000000000000000b), 2 shader modules (0000000000000005, ...), 2 render "
          "passes (0000000000000008, ...); if the capture has more files, put them beside it under their own names"}));
}

TEST_F(Split, EachPipelineKeepsTheRecordOfItsLinkOrFile) {
  put(captures_ / "a.foz", basics({application(1, "launcher"), compute(1)}));
  put(captures_ / "b.foz", {application(2, "game"), compute(2)});
  put(captures_ / "c.foz", {compute(3), link(2, {Tag::ComputePipeline, 3}), compute(4)});
  put(captures_ / "d.foz", {application(2, "game"), compute(5)});
  EXPECT_EQ(records(game_), (Texts{"launcher", "game", "game", "launcher", "game"}));
  EXPECT_EQ(records(captures_ / "b.foz"), Texts{"game"});
  EXPECT_EQ(records(captures_ / "c.foz"), (Texts{"game", "launcher"}));
}

TEST_F(Split, NumberedFilesJoinTheBaseThatTheyNeed) {
  put("c/g.foz", basics({application(1, "game"), compute(1)}));
  put("c/g.1.foz", {compute(2), compute(3)});
  put("c/g.2.foz.zst", zstd_compress(archive_of({compute(3)})));
  put("c/g.00000000000000aa.foz", {module(5), compute(4, 5)});
  put("c/g.00000000000000aa.1.foz", std::vector{compute(5, 5)});
  put("c/g.00000000000000bb.1.foz", std::vector{compute(6)});
  EXPECT_EQ(seen({"c"}), Texts{"g.foz: 1 2 3 4 5 6"});
  EXPECT_EQ(seen({"c/g.foz"}), Texts{"g.foz: 1"});
  EXPECT_EQ(seen({"c/g.1.foz", "c/g.foz"}), Texts{"g.foz: 1 2 3"});
  EXPECT_EQ(seen({"c/g.00000000000000aa.1.foz"}), Texts{"g.00000000000000aa.1.foz: 5"});
}

TEST_F(Split, WholeFilesKeepTheirNames) {
  for (const char* name : {"g.foz", "g.1.foz", "g.00000000000000aa.1.foz", "h.1.foz", "h.2.foz"}) {
    put(Path("c") / name, basics({application(1, name), compute(1)}));
  }
  EXPECT_EQ(seen({"c"}), (Texts{"g.00000000000000aa.1.foz: 1", "g.1.foz: 1", "g.foz: 1", "h.1.foz: 1", "h.2.foz: 1"}));
  EXPECT_EQ(records("c/g.1.foz"), Texts{"g.1.foz"});
}

TEST_F(Split, AChangeToAnyFileIsNoticed) {
  put_game(captures_);
  const Archive archive(find({game_}).archives.at(0));
  put(captures_ / second_, std::vector{compute(2)});
  EXPECT_CONTAINS(error_of([&] { archive.check_unchanged(); }), second_.string() + " changed while it was being read");
}

}  // namespace
}  // namespace fossilstat::handmade
