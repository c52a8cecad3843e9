#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/outcome.h"

namespace fossilstat {

// What an entry of an archive holds. The numbers are Fossilize's.
enum class Tag : uint8_t {
  Application,
  Sampler,
  SetLayout,
  PipelineLayout,
  ShaderModule,
  RenderPass,
  GraphicsPipeline,
  ComputePipeline,
  ApplicationLink,
  RayTracingPipeline,
  BucketInfo,
};

inline constexpr unsigned tag_count = 11;

std::string_view name_of(Tag tag);  // "shader module"
Tag tag_of(PipelineType type);
std::optional<PipelineType> pipeline_type_of(Tag tag);

struct EntryKey {
  Tag tag = Tag::Application;
  uint64_t hash = 0;

  auto operator<=>(const EntryKey&) const = default;
};

// A file starts with these bytes and a version byte.
inline constexpr std::string_view archive_magic{
    "\x81"
    "FOSSILIZEDB\0\0\0",
    15};
inline constexpr size_t archive_header_size = 16;
inline constexpr unsigned oldest_archive_version = 5;
inline constexpr unsigned newest_archive_version = 6;

std::string archive_header(unsigned version = newest_archive_version);

enum class Storage : uint8_t { Raw = 1, Deflated = 2 };

// What precedes each payload in a file.
struct EntryHeader {
  uint64_t hash = 0;
  uint32_t stored_size = 0;
  uint32_t size = 0;  // once inflated
  uint32_t crc = 0;   // of the stored bytes; 0 is not checked
  Tag tag = Tag::Application;
  Storage storage = Storage::Raw;

  EntryKey key() const { return {tag, hash}; }
};

inline constexpr size_t entry_header_size = 56;

inline bool has_known_storage(const EntryHeader& header) {
  return header.storage == Storage::Raw || header.storage == Storage::Deflated;
}

struct ParsedHeader {
  enum class Meaning : uint8_t {
    Entry,
    UnknownTag,  // from a newer Fossilize
    Foreign,     // named by 40 digits of hash, as in Mesa's disk cache
    Garbage,
  };
  Meaning meaning = Meaning::Garbage;
  EntryHeader header;  // its tag and hash hold only for an Entry
};

// `bytes` are entry_header_size long.
ParsedHeader parse_entry_header(std::string_view bytes);
std::string format_entry_header(const EntryHeader& header);

// These throw Damaged, with a reason that names the kind of entry but not its hash.
void check_sizes(const EntryHeader& header);
void check_crc(const EntryHeader& header, std::string_view stored);
// Makes both checks first.
std::string unpack_payload(const EntryHeader& header, std::string_view stored);

// A header and its stored bytes, ready to be appended to a file.
std::string pack_entry(EntryKey key, std::string_view payload, Storage storage);

}  // namespace fossilstat
