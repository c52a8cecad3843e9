#include <gtest/gtest.h>
#include <libdeflate.h>

#include <random>

#include "compiler/rdna/execute/binary.h"
#include "compiler/vulkan/radv/code.h"
#include "core/tests/support.h"

namespace fossilstat::vulkan::radv {
namespace {

using Dwords = std::vector<uint32_t>;

// Three times s_nop, v_mov_b32 with a literal and s_endpgm; then padding and constants.
const Dwords sample_code = {0xbf800000, 0xbf800000, 0xbf800000, 0x7e0002ff, 0x12345678,
                            0xbf810000, 0xbf9f0000, 0xbf9f0000, 0x3f800000, 0x00000007};

ShaderStats sample_statistics() {
  const uint32_t hash = ~libdeflate_crc32(0, sample_code.data(), sample_code.size() * 4);
  return {"fragment",
          64,
          {{"SGPRs", uint64_t{108}},
           {"VGPRs", uint64_t{24}},
           {"Code size", uint64_t{24}},
           {"Scratch size", uint64_t{1024}},
           {"Hash", uint64_t{hash}}}};
}

// The ways in which releases lay out a record.
struct RecordLayout {
  size_t bytes_before = 0;  // a cache's header and keys
  size_t words_before_rsrc1 = 0;
  size_t words_behind_sizes = 0;  // more sizes, and statistics
  uint32_t padding = 0;
};

std::string sample_record(const RecordLayout& layout) {
  Dwords words = {0, 108, 24, 0, 0, 0, 0, /* inputs */ 0x2, 0x302, /* float mode */ 0xcc, 1024};
  words.resize(words.size() + layout.words_before_rsrc1);
  words.insert(words.end(), {1 << 21 | 0xcc << 12 | 5, 3 << 1 | 1, 0});
  if (words.size() % 2 != 0) words.push_back(layout.padding);
  words.insert(words.end(), {24, 108, 24, 9});  // the info, in which anything may occur
  const size_t total = words.size();
  words.insert(words.end(), {0, 0, static_cast<uint32_t>(sample_code.size() * 4), 24});
  words.resize(words.size() + layout.words_behind_sizes);
  words.insert(words.end(), sample_code.begin(), sample_code.end());
  words[total] = words.size() * 4;
  return std::string(layout.bytes_before, 'k').append(reinterpret_cast<const char*>(words.data()), words.size() * 4);
}

rdna::Binary fragment_code(const ShaderStats& shader, const std::string& data) {
  return rdna::unpack_binary(code_of(shader, VK_SHADER_STAGE_FRAGMENT_BIT, {}, {&data, 1}));
}

TEST(RadvCode, IsFoundInEachLayout) {
  const rdna::Binary first = fragment_code(sample_statistics(), sample_record({}));
  EXPECT_EQ(first.words, sample_code);
  EXPECT_EQ(first.code_dwords, 6U);
  EXPECT_EQ(first.stage, rdna::HardwareStage::Fragment);
  EXPECT_EQ(first.float_mode, 0xcc);
  EXPECT_EQ(first.user_sgprs, 3);
  EXPECT_EQ(first.pixel_inputs, 0x302);
  EXPECT_EQ(first.scratch_bytes_per_lane, 16U);
  for (const RecordLayout& layout : {RecordLayout{33, 0, 17}, {0, 1, 22, 0x7ffd}, {6, 2, 3}, {64, 3, 40, 0x7f2c}})
    EXPECT_EQ(fragment_code(sample_statistics(), sample_record(layout)), first) << layout.words_before_rsrc1;
}

TEST(RadvCode, DamageGivesTheRightWordsOrNone) {
  const std::string whole = sample_record({5, 1, 8});
  std::minstd_rand random(1);
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(fragment_code(sample_statistics(), whole.substr(0, size)), Unsupported) << size;
    std::string flipped = whole;
    flipped[size] = static_cast<char>(flipped[size] ^ 1 << random() % 8);
    const std::string error =
        error_of([&] { EXPECT_EQ(fragment_code(sample_statistics(), flipped).words, sample_code); });
    EXPECT_TRUE(error != "no error" || size < whole.size() - sample_code.size() * 4) << size;
  }
}

TEST(RadvCode, AListingGivesTheWordsButNotTheLaunch) {
  const auto listed = [](int repeats) {
    ShaderStats shader = sample_statistics();
    shader.listings = {{assembly_listing, fmt::format("BB0:\n\ts_nop 0 ; bf800000\n\t(then repeated {} times)\n"
                                                      "\tv_mov_b32_e32 v0, 0x12345678 ; 7e0002ff 12345678\n"
                                                      "\ts_endpgm ; bf810000\n\n/* constant data */\n"
                                                      "[000000] 3f800000 00000007\n",
                                                      repeats)}};
    return fragment_code(shader, "");
  };
  rdna::Binary binary = listed(2);
  EXPECT_EQ(binary.interface, "");
  const rdna::Binary recorded = fragment_code(sample_statistics(), sample_record({}));
  borrow_launch(binary, recorded);
  EXPECT_EQ(binary, recorded);
  EXPECT_THROW(listed(3), Unsupported);
}

}  // namespace
}  // namespace fossilstat::vulkan::radv
