#include "compiler/vulkan/radv/record.h"

#include <libdeflate.h>

#include <cstring>

#include "core/text.h"

// From Mesa 21 to 26 a record is laid out like this, where each gap may hold more fields or padding:
//
//   ... num_sgprs num_vgprs ... input_ena input_addr float_mode scratch ... rsrc1 rsrc2 rsrc3
//   info total_size ... code_size exec_size ... statistics code ...
namespace fossilstat::vulkan::radv {
namespace {

// Each is several times what any release has.
constexpr size_t largest_config = 128;
constexpr size_t largest_info = 8192;
constexpr size_t largest_gap_before_code = 1024;

constexpr size_t dword = sizeof(uint32_t);

// Zero beyond the end. A cache does not align its entries.
uint32_t word_at(std::string_view data, size_t offset) {
  uint32_t word = 0;
  if (offset + dword <= data.size()) std::memcpy(&word, data.data() + offset, dword);
  return word;
}

// Mesa leaves out CRC-32's last inversion.
bool has_hash(const void* code, size_t bytes, const Wanted& wanted) {
  return ~libdeflate_crc32(0, code, bytes) == wanted.hash;
}

bool is_rsrc1(uint32_t word, const Wanted& wanted) {
  constexpr uint32_t vgprs_and_sgprs = 0x3ff, dx10_clamp = 1 << 21;
  const uint32_t granules = (wanted.vgprs - 1) / (wanted.wave_size == 32 ? 8 : 4);
  return (word & (vgprs_and_sgprs | dx10_clamp)) == (granules | dx10_clamp);
}

// Reads an ac_shader_config that starts at `config`, and returns where it ends.
std::optional<size_t> read_config(std::string_view data, size_t config, const Wanted& wanted, Record& record) {
  if (word_at(data, config) != wanted.sgprs || word_at(data, config + dword) != wanted.vgprs) return std::nullopt;
  for (size_t rsrc1 = config + 6 * dword; rsrc1 < config + largest_config; rsrc1 += dword) {
    record.rsrc1 = word_at(data, rsrc1);
    record.rsrc2 = word_at(data, rsrc1 + dword);
    const bool has_scratch = (record.rsrc2 & 1) != 0;
    if (!is_rsrc1(record.rsrc1, wanted) || has_scratch != (wanted.scratch_bytes != 0)) continue;
    for (size_t mode = config + 4 * dword; mode + dword < rsrc1; mode += dword) {
      if (word_at(data, mode) != (record.rsrc1 >> 12 & 0xff) || word_at(data, mode + dword) != wanted.scratch_bytes)
        continue;
      if (wanted.is_fragment) {
        record.inputs_enabled = word_at(data, mode - 2 * dword);
        record.inputs_addressed = word_at(data, mode - dword);
        // The hardware hangs without an input.
        if (record.inputs_enabled == 0 || (record.inputs_enabled & ~record.inputs_addressed) != 0) continue;
      }
      return rsrc1 + 3 * dword;
    }
  }
  return std::nullopt;
}

std::optional<size_t> find_code(std::string_view data, size_t from, size_t bytes, const Wanted& wanted) {
  for (size_t code = from; code < from + largest_gap_before_code && code + bytes <= data.size(); code += dword) {
    if (has_hash(data.data() + code, bytes, wanted)) return code;
  }
  return std::nullopt;
}

// `sizes` is where code_size may lie, with exec_size behind it.
std::optional<Record> record_around(std::string_view data, size_t sizes, const Wanted& wanted) {
  const size_t bytes = word_at(data, sizes);
  if (bytes < wanted.code_bytes || bytes % dword != 0) return std::nullopt;
  const std::optional<size_t> code = find_code(data, sizes + 2 * dword, bytes, wanted);
  if (!code) return std::nullopt;
  Record record;
  for (size_t back = 4 * dword; back <= std::min(sizes, largest_info); back += dword) {
    const size_t config = sizes - back;
    const std::optional<size_t> info = read_config(data, config, wanted, record);
    if (!info) continue;
    for (const size_t total : {sizes - 2 * dword, sizes - dword}) {
      const size_t size = word_at(data, total);
      if (total < *info || size <= *code + bytes - config || size > data.size() - config + largest_config) continue;
      // The structure is aligned to eight bytes, and the padding before it holds whatever was on the stack.
      const size_t padding = (total - *info) % 8;
      record.info = data.substr(*info + padding, total - *info - padding);
      record.words.resize(bytes / dword);
      std::memcpy(record.words.data(), data.data() + *code, bytes);
      return record;
    }
  }
  return std::nullopt;
}

std::vector<uint32_t> hexadecimal_words(std::string_view text) {
  std::vector<uint32_t> words;
  for (const std::string_view digits : split(trim(text), ' ')) {
    if (const auto word = parse_number<uint32_t>(digits, 16); word && digits.size() == 8) words.push_back(*word);
  }
  return words;
}

}  // namespace

std::optional<Record> find_record(std::string_view data, const Wanted& wanted) {
  const std::string_view exec_size(reinterpret_cast<const char*>(&wanted.code_bytes), dword);
  for (size_t at = data.find(exec_size, dword); at != std::string_view::npos; at = data.find(exec_size, at + 1)) {
    if (auto record = record_around(data, at - dword, wanted)) return record;
  }
  return std::nullopt;
}

std::vector<uint32_t> words_in_listing(std::string_view listing, const Wanted& wanted) {
  constexpr std::string_view repeat = "(then repeated ";
  const size_t code_words = wanted.code_bytes / dword;
  std::vector<uint32_t> words, last, constants;
  for (std::string_view line : split(listing, '\n')) {
    line = trim(line);
    size_t copies = 0;
    if (line.starts_with('[')) {
      for (const uint32_t word : hexadecimal_words(line)) constants.push_back(word);
    } else if (line.starts_with(repeat)) {
      line.remove_prefix(repeat.size());
      copies = parse_number<size_t>(line.substr(0, line.find(' '))).value_or(0);
    } else if (const size_t mark = line.rfind(';'); mark != std::string_view::npos) {
      last = hexadecimal_words(line.substr(mark + 1));
      copies = 1;
    }
    for (; copies != 0 && !last.empty() && words.size() <= code_words; --copies)
      words.insert(words.end(), last.begin(), last.end());
  }
  if (words.size() != code_words) return {};

  // The listing leaves out the padding between code and constants, which each release sizes in its own way.
  constexpr uint32_t s_code_end = 0xbf9f0000;
  constexpr size_t most_padding = 128;
  words.insert(words.end(), constants.begin(), constants.end());
  for (size_t padding = 0; padding <= most_padding; ++padding) {
    if (has_hash(words.data(), words.size() * dword, wanted)) return words;
    words.insert(words.begin() + code_words, s_code_end);
  }
  return {};
}

}  // namespace fossilstat::vulkan::radv
