#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Finds a shader in what RADV hands out. Its structures change from commit to commit, so no offset is assumed: each
// field is found by agreeing with the shader's statistics and with the other fields.
namespace fossilstat::vulkan::radv {

// What the statistics say of the shader that is looked for.
struct Wanted {
  uint32_t code_bytes = 0;  // without padding and constants
  uint32_t hash = 0;        // of the code with both
  uint32_t sgprs = 0;
  uint32_t vgprs = 0;
  uint32_t scratch_bytes = 0;  // for a wave
  uint32_t wave_size = 0;
  bool is_fragment = false;
};

// A radv_shader_binary_legacy.
struct Record {
  std::vector<uint32_t> words;
  uint32_t rsrc1 = 0;
  uint32_t rsrc2 = 0;
  uint32_t inputs_enabled = 0;    // SPI_PS_INPUT_ENA
  uint32_t inputs_addressed = 0;  // SPI_PS_INPUT_ADDR
  std::string info;               // radv_shader_info
};

// `data` is a pipeline binary's or a pipeline cache's, and may be anything.
std::optional<Record> find_record(std::string_view data, const Wanted& wanted);

// The same words from ACO's assembly listing. Empty unless they have the hash.
std::vector<uint32_t> words_in_listing(std::string_view listing, const Wanted& wanted);

}  // namespace fossilstat::vulkan::radv
