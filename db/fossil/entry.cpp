#include "db/fossil/entry.h"

#include <libdeflate.h>

#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "core/error.h"
#include "core/text.h"
#include "db/fossil/archive_limits.h"

namespace fossilstat {
namespace {

static_assert(std::endian::native == std::endian::little, "headers and SPIR-V are copied without swapping bytes");

constexpr size_t name_digits = 40;
constexpr uint64_t greatest_deflate_ratio = 1032;
constexpr int deflate_level = 6;

// The part of a header that follows its name.
struct HeaderWords {
  uint32_t stored_size;
  uint32_t storage;
  uint32_t crc;
  uint32_t size;
};

uint32_t crc_of(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

std::string deflated(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(deflate_level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string out(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  out.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), out.data(), out.size()));
  return out;
}

}  // namespace

std::string_view name_of(Tag tag) {
  constexpr std::array<std::string_view, tag_count> names = {
      "application record", "sampler",           "descriptor set layout", "pipeline layout",  "shader module",
      "render pass",        "graphics pipeline", "compute pipeline",      "application link", "ray tracing pipeline",
      "bucket record"};
  return names.at(static_cast<size_t>(tag));
}

Tag tag_of(PipelineType type) {
  constexpr std::array tags = {Tag::GraphicsPipeline, Tag::ComputePipeline, Tag::RayTracingPipeline};
  return tags.at(static_cast<size_t>(type));
}

std::optional<PipelineType> pipeline_type_of(Tag tag) {
  for (const PipelineType type : {PipelineType::Graphics, PipelineType::Compute, PipelineType::RayTracing}) {
    if (tag_of(type) == tag) return type;
  }
  return std::nullopt;
}

std::string archive_header(unsigned version) { return std::string(archive_magic) + static_cast<char>(version); }

ParsedHeader parse_entry_header(std::string_view bytes) {
  const auto lead = parse_number<uint32_t>(bytes.substr(0, 8), 16);
  const auto tag = parse_number<uint64_t>(bytes.substr(8, 16), 16);
  const auto hash = parse_number<uint64_t>(bytes.substr(24, 16), 16);
  if (!lead || !tag || !hash) return {};

  HeaderWords words{};
  std::memcpy(&words, bytes.data() + name_digits, sizeof words);
  ParsedHeader parsed{ParsedHeader::Meaning::Entry,
                      {.hash = *hash,
                       .stored_size = words.stored_size,
                       .size = words.size,
                       .crc = words.crc,
                       .storage = static_cast<Storage>(std::min<uint32_t>(words.storage, UINT8_MAX))}};
  if (*lead != 0 || *tag > UINT8_MAX) {
    parsed.meaning = ParsedHeader::Meaning::Foreign;
  } else if (*tag >= tag_count) {
    parsed.meaning = ParsedHeader::Meaning::UnknownTag;
  } else {
    parsed.header.tag = static_cast<Tag>(*tag);
  }
  return parsed;
}

std::string format_entry_header(const EntryHeader& header) {
  const HeaderWords words{header.stored_size, static_cast<uint32_t>(header.storage), header.crc, header.size};
  return fmt::format("{:024x}{:016x}", static_cast<unsigned>(header.tag), header.hash)
      .append(reinterpret_cast<const char*>(&words), sizeof words);
}

void check_sizes(const EntryHeader& header) {
  const std::string_view name = name_of(header.tag);
  if (!has_known_storage(header)) throw Damaged("{}: unknown kind of compression", name);
  const bool possible = header.storage == Storage::Raw ? header.size == header.stored_size
                                                       : header.size <= header.stored_size * greatest_deflate_ratio;
  if (!possible) throw Damaged("{}: its header gives a wrong size", name);
  if (std::max(header.size, header.stored_size) > archive_limits::entry_bytes) {
    throw Damaged("{}: larger than the limit of {} MiB", name, archive_limits::entry_bytes / archive_limits::mebibyte);
  }
}

void check_crc(const EntryHeader& header, std::string_view stored) {
  if (header.crc != 0 && header.crc != crc_of(stored)) throw Damaged("{}: wrong CRC", name_of(header.tag));
}

std::string unpack_payload(const EntryHeader& header, std::string_view stored) {
  check_sizes(header);
  check_crc(header, stored);
  if (header.storage == Storage::Raw) return std::string(stored);

  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  std::string payload(header.size, '\0');
  switch (libdeflate_zlib_decompress(decompressor.get(), stored.data(), stored.size(), payload.data(), payload.size(),
                                     nullptr)) {
    case LIBDEFLATE_SUCCESS: return payload;
    case LIBDEFLATE_BAD_DATA: throw Damaged("{}: corrupt compressed data", name_of(header.tag));
    default: throw Damaged("{}: its header gives a wrong size", name_of(header.tag));
  }
}

std::string pack_entry(EntryKey key, std::string_view payload, Storage storage) {
  const std::string stored = storage == Storage::Raw ? std::string(payload) : deflated(payload);
  return format_entry_header({.hash = key.hash,
                              .stored_size = static_cast<uint32_t>(stored.size()),
                              .size = static_cast<uint32_t>(payload.size()),
                              .crc = crc_of(stored),
                              .tag = key.tag,
                              .storage = storage}) +
         stored;
}

}  // namespace fossilstat
