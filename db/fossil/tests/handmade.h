#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/pipeline.h"
#include "db/fossil/entry.h"

// Archives spelt out as JSON, so that tests of the reader do not depend on the writer.
namespace fossilstat::handmade {

struct Entry {
  Tag tag;
  uint64_t hash;
  std::string payload;
  Storage storage = Storage::Raw;

  std::string bytes() const { return pack_entry({tag, hash}, payload, storage); }
};

// The hash of every entry of `basics`.
inline constexpr uint64_t basic = 0xb;

Entry object(Tag tag, uint64_t hash, std::string_view json);
Entry application(uint64_t hash, std::string_view name);
Entry link(uint64_t application, EntryKey target);
// Five words of SPIR-V, of which the last is `last_word`, below 128.
Entry module(uint64_t hash, char last_word = 0);
// `more` is further members, each after a comma. The layout is the basic one.
Entry compute(uint64_t hash, uint64_t module = basic, std::string_view more = "");
Entry ray_tracing(uint64_t hash, const std::vector<uint64_t>& libraries);
// A sampler, a set layout, a pipeline layout, a module and a render pass, and then `more`.
std::vector<Entry> basics(const std::vector<Entry>& more = {});

std::string archive_of(const std::vector<Entry>& entries, unsigned version = newest_archive_version);

// The bundle that ArchiveWriter makes of a pipeline, under the same hashes.
std::string rewritten(const Pipeline& pipeline);

}  // namespace fossilstat::handmade
