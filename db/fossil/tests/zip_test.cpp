#include <minizip/zip.h>

#include "core/compression.h"
#include "db/fossil/archive_limits.h"
#include "db/fossil/bytes.h"
#include "db/fossil/find.h"
#include "db/fossil/tests/on_disk.h"

namespace fossilstat::handmade {
namespace {

class Zips : public OnDisk {
 protected:
  using Members = std::vector<std::pair<std::string, std::string>>;

  static Members members_of(const std::vector<Entry>& entries) {
    Members members;
    members.reserve(entries.size());
    for (const Entry& entry : entries) members.emplace_back(entry.bytes().substr(0, 40), entry.payload);
    return members;
  }
  std::string zipped(const Members& members, int method = Z_DEFLATED) const {
    const Path path = folder_ / "scratch";
    zipFile zip = zipOpen64(path.c_str(), APPEND_STATUS_CREATE);
    for (const auto& [name, bytes] : members) {
      zipOpenNewFileInZip(zip, name.c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr, method, 1);
      zipWriteInFileInZip(zip, bytes.data(), bytes.size());
      zipCloseFileInZip(zip);
    }
    zipClose(zip, nullptr);
    return read_file(path);
  }

  // Where a field lies in a member's record of the directory, and in its header.
  struct Field {
    size_t in_directory;
    size_t in_header;
  };
  static constexpr Field flags{8, 6}, method{10, 8}, stored_size{20, 18}, inflated_size{24, 22};

  template <class Number>
  static std::string claiming(std::string zip, Field field, Number value) {
    fossil::write_as(zip.data() + zip.rfind("PK\1\2") + field.in_directory, value);
    fossil::write_as(zip.data() + zip.rfind("PK\3\4") + field.in_header, value);
    return zip;
  }
  std::string refusal(const std::string& bytes) const {
    return error_of([&] { open(bytes); });
  }

  const std::vector<Entry> entries_ = basics({application(1, "game"), compute(1), compute(2, 5), module(5)});
};

TEST_F(Zips, GiveWhatTheSameEntriesGiveInAFozFile) {
  const Digest digest = open(entries_).resolve(1).digest;
  Members members = members_of(entries_);
  members.insert(members.begin(), {{"README", "text"}, {"folder/", ""}, {members[0].first + "0", "longer"}});
  for (const int compression : {0, Z_DEFLATED}) {
    Archive archive = open(zipped(members, compression), "a.zip");
    EXPECT_EQ(reasons(archive), Texts(2, ""));
    EXPECT_EQ(archive.problems(), Texts{});
    EXPECT_EQ(archive.resolve(1).digest, digest);
    EXPECT_EQ(open(archive.bundle(1)).resolve(0).digest, digest);
  }
}

TEST_F(Zips, AreFoundAmongZipsThatAreNoCaptures) {
  Members members = members_of(entries_);
  const std::string capture = zipped(members);
  members.insert(members.begin(), {"README", "text"});
  const Members files = {{"a.zip", capture},
                         {"b.ZIP", zipped(members)},
                         {"cut.zip", capture.substr(0, 200)},
                         {"empty.zip", ""},
                         {"nothing.zip", zipped({})},
                         {"text.zip", "text"},
                         {"objects.zip", zipped({{std::string(40, 'a'), "x"}})},
                         {"textures.zip", zipped({{"sky.png", "x"}}).substr(0, 60)}};
  for (const auto& [name, bytes] : files) write_file(folder_ / name, bytes);
  const FoundArchives found = find_archives(std::vector{folder_.path()});
  Texts names;
  for (const ArchiveLocation& location : found.archives) names.push_back(location.name);
  EXPECT_EQ(names, (Texts{"a.zip", "b.ZIP", "cut.zip"}));
  EXPECT_EQ(found.problems, Texts{});
}

TEST_F(Zips, ABadMemberCostsOnlyItsPipelines) {
  const std::string zip = zipped(members_of(entries_), 0);
  std::string flipped = zip;
  flipped[flipped.rfind("varintOffset")] ^= 1;
  const std::string corrupt = "shader module: wrong CRC or corrupt data in the zip file";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {flipped, corrupt},
      {claiming(zip, inflated_size, 9u), corrupt},
      {claiming(zipped(members_of(entries_)), inflated_size, 9u), corrupt},
      {claiming(zip, inflated_size, 9000u), corrupt},
      {claiming(zip, inflated_size, uint32_t{archive_limits::entry_bytes + 1}),
       "shader module: larger than the limit of 96 MiB"}};
  for (const auto& [bytes, reason] : cases) {
    Archive archive = open(bytes);
    EXPECT_EQ(reasons(archive), (Texts{"", reason}));
  }
}

TEST_F(Zips, WhatCannotBeReadIsRefusedForWhatItIs) {
  const std::string zip = zipped(members_of(entries_));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {claiming(zip, inflated_size, uint32_t{archive_limits::inflated_bytes}),
       "inflates to more than the limit of 100 times its size"},
      {claiming(zip, stored_size, static_cast<uint32_t>(zip.size())), "the members of the zip file overlap"},
      {claiming(zip, flags, uint16_t{1}), "the zip file is encrypted"},
      {claiming(zip, method, uint16_t{14}), "compressed by zip's method 14"},
      {zipped({{"game.foz", archive_of(entries_)}}), "not a Fossilize archive; if this zip file holds .foz files"},
      {zstd_compress(zip), "a zip file cannot be read from a pipe or through zstd"}};
  for (const auto& [bytes, cause] : cases) EXPECT_CONTAINS(refusal(bytes), problem(cause));
  for (size_t length = 4; length + 10 < zip.size(); length += 7) {
    ASSERT_EQ(refusal(zip.substr(0, length)), problem("the zip file is cut short, or its directory is corrupt"))
        << length;
  }
}

}  // namespace
}  // namespace fossilstat::handmade
