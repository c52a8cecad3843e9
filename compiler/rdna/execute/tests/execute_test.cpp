#include <gtest/gtest.h>

#include <random>

#include "compiler/rdna/execute/execute.h"
#include "compiler/rdna/execute/tests/any_binary.h"
#include "compiler/rdna/isa/tests/llvm.h"
#include "core/tests/support.h"

namespace fossilstat::rdna {
namespace {

Binary binary_from(std::string text, HardwareStage stage) {
  text += ";s_endpgm";
  std::ranges::replace(text, ';', '\n');
  const llvm::Assembled assembled = llvm::assemble(text);
  if (!assembled.errors.empty()) throw Error("{}", assembled.errors);
  return {.stage = stage,
          .words = assembled.code,
          .code_dwords = static_cast<uint32_t>(assembled.code.size()),
          .vgpr_count = 16,
          .user_sgprs = 4,
          .pixel_inputs = 2,
          .workgroup_size = {stage == HardwareStage::Compute ? 128U : 1, 1, 1}};
}

// The instructions, separated by semicolons, get a buffer's dwords in v[4:7]. Another buffer gets v1.
Binary compute(const std::string& text) {
  return binary_from(
      "s_movk_i32 s3, 0x8000; s_load_dwordx8 s[8:15], s[2:3], 0; v_lshlrev_b32 v9, 4, v0; s_waitcnt lgkmcnt(0);"
      "buffer_load_dwordx4 v[4:7], v9, s[8:11], 0 offen;" +
          text + ";buffer_store_dword v1, v9, s[12:15], 0 offen",
      HardwareStage::Compute);
}
Binary awaited(const std::string& text) { return compute("s_waitcnt vmcnt(0);" + text); }

// They get two attributes in v2 and v3, and an image and a sampler in s[8:19].
Binary fragment(const std::string& before, const std::string& text) {
  return binary_from(
      "s_movk_i32 s3, 0x8000; s_load_dwordx16 s[8:23], s[2:3], 0; s_mov_b32 m0, s4; s_mov_b64 s[6:7], exec;" + before +
          ";v_interp_p1_f32 v2, v0, attr0.x; v_interp_p2_f32 v2, v1, attr0.x; v_interp_p1_f32 v3, v0, attr0.y;"
          "v_interp_p2_f32 v3, v1, attr0.y; s_mov_b64 exec, s[6:7]; s_waitcnt lgkmcnt(0);" +
          text,
      HardwareStage::Fragment);
}

std::string summary(const Binary& before, const Binary& after) {
  const CodeVerdict verdict = compare_binaries(before, after);
  return std::string(name_of(verdict.finding)) + (verdict.reason.empty() ? "" : ": " + verdict.reason);
}

TEST(Execute, TellsRewritesFromFaults) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"v_add_f32 v1, v4, v5", "v_add_f32 v2, v5, v4; v_mov_b32 v1, v2", "same"},
      {"v_mul_f32 v1, v4, v5; v_sub_f32 v1, v1, v6", "v_fma_f32 v1, v4, v5, -v6", "close"},
      {"v_add_f32 v1, v4, v5; v_add_f32 v1, v1, v6; v_floor_f32 v2, v1; v_sub_f32 v1, v1, v2",
       "v_add_f32 v1, v6, v5; v_add_f32 v1, v1, v4; v_fract_f32 v1, v1", "close"},
      {"v_sqrt_f32 v1, v4; v_rcp_f32 v1, v1", "v_rsq_f32 v1, v4", "close"},
      // They differ only for NaN, which the source does not ask to keep.
      {"v_log_f32 v1, v4; v_cmp_lt_f32 vcc, v1, v5; v_cndmask_b32 v1, v6, v7, vcc",
       "v_log_f32 v1, v4; v_cmp_ge_f32 vcc, v1, v5; v_cndmask_b32 v1, v7, v6, vcc", "close"},
      {"v_mul_f32 v1, v4, v5", "v_mul_f32 v1, v4, v5; v_mul_f32 v1, 0x3f800347, v1", "differs: an output differs"},
      {"v_log_f32 v1, v4; v_mov_b32 v1, 1.0", "v_log_f32 v1, v4; v_sub_f32 v1, v1, v1; v_add_f32 v1, 1.0, v1", "close"},
      // An integer has no tolerance, even where its bits look like a float's.
      {"v_add_nc_u32 v1, 0x3f000000, v4", "v_add_nc_u32 v1, 0x3f000001, v4", "differs: an output differs"},
      {"s_cmp_eq_u32 s1, 123456; s_cselect_b32 s0, 1, 0; v_mov_b32 v1, s0", "v_mov_b32 v1, 0",
       "differs: an output differs"},
      {"v_max_i32 v1, v4, v5", "v_max_u32 v1, v4, v5", "differs: an output differs"},
      {"v_sub_f32 v1, v4, v5; v_max_f32 v1, 0, v1", "v_sub_f32 v1, v4, v5; v_sqrt_f32 v1, v1; v_mul_f32 v1, v1, v1",
       "differs: an output differs"},
      {"v_mov_b32 v1, v4; v_cmpx_lt_f32 v4, v5", "v_mov_b32 v1, v4; v_cmp_lt_f32 vcc, v4, v5",
       "differs: an output differs"},
      {"v_mov_b32 v1, v4", "v_mov_b32 v1, v4; s_branch -1", "differs: it does not end"},
      {"v_mov_b32 v3, v4; v_add_f32 v1, v3, v5", "v_add_f32 v1, v3, v5",
       "unsafe: an undefined value reaches an output"},
      {"v_add_f32 v1, v10, v5; buffer_store_dword v4, v9, s[12:15], 0 offen offset:4",
       "v_add_f32 v1, v3, v5; buffer_store_dword v4, v9, s[12:15], 0 offen offset:4", "same"},
      {"v_mov_b32 v1, v4", "v_mov_b32 v1, v4; s_cmp_eq_u32 s40, 0; s_cbranch_scc1 0",
       "unsafe: an undefined value chooses what runs or where it stores"},
      {"v_mov_b32 v1, v4", "v_mov_b32 v20, v4; v_mov_b32 v1, v4", "unsafe: it breaks a rule of the hardware"},
      {"v_mov_b32 v1, v4; s_branch 2; v_mov_b32 v1, v5; s_nop 0",
       "v_mov_b32 v1, v4; s_branch 2; v_mov_b32 v1, v6; s_nop 0", "no verdict: its changed code was not reached"},
      {"v_mov_b32 v1, v4", "v_mov_b32 v1, v4; .long 0xd54b0002, 0x00080200",
       "unsafe: it breaks a rule of the hardware"},
      {"s_branch -1", "s_nop 0; s_branch -1", "no verdict: it reached the step limit"},
      {"s_mov_b64 exec, 0", "s_mov_b64 exec, 0; s_nop 0", "no verdict: no store or export ran"},
      {"v_mov_b32 v1, v4", "v_mov_b32 v1, v4; s_swappc_b64 s[0:1], s[2:3]",
       "no verdict: the emulator lacks something that it uses"},
  };
  for (const auto& [before, after, expected] : cases)
    EXPECT_EQ(summary(awaited(before), awaited(after)), expected) << after;
}

TEST(Execute, AnAlarmSaysWhereAndWhy) {
  const CodeVerdict verdict = compare_binaries(awaited("v_add_f32 v1, v4, v5"), awaited("v_sub_f32 v1, v4, v5"));
  for (const char* part : {"memory at 0x", "wave 0, lane 0, seed 0", "before: 0x3f", "`v_add_f32_e32 v1, v4, v5`",
                           "`v_sub_f32_e32 v1, v4, v5`", "`buffer_store_dword v1"})
    EXPECT_CONTAINS(verdict.detail, part);
}

TEST(Execute, AMissingWaitIsUnsafe) {
  const CodeVerdict verdict = compare_binaries(awaited("v_mov_b32 v1, v4"), compute("v_mov_b32 v1, v4"));
  EXPECT_EQ(verdict.finding, Finding::Unsafe);
  EXPECT_CONTAINS(verdict.detail, "reads v4 without waiting on vmcnt");

  const auto exchange = [](const std::string& between) {
    return awaited("ds_write_b32 v9, v4;" + between +
                   ";s_barrier; v_xor_b32 v2, 16, v9; ds_read_b32 v1, v2; s_waitcnt lgkmcnt(0)");
  };
  Binary waits = exchange("s_waitcnt lgkmcnt(0)"), sends = exchange("s_waitcnt_depctr 0xffe3"),
         hurries = exchange("s_nop 0");
  EXPECT_CONTAINS(summary(waits, sends), "unsafe: it reads another invocation's store");
  waits.spans_compute_units = sends.spans_compute_units = hurries.spans_compute_units = false;
  EXPECT_EQ(summary(waits, sends), "same");
  EXPECT_CONTAINS(summary(sends, hurries), "unsafe");
}

TEST(Execute, CountsTheChangedInstructionsThatRan) {
  const std::string start = "v_mov_b32 v1, v4; s_cmp_eq_u32 s2, s2; s_cbranch_scc1 2; v_mov_b32 v1, v5;";
  const CodeVerdict verdict =
      compare_binaries(awaited(start + "v_mov_b32 v1, v6"), awaited(start + "v_mov_b32 v1, v7"));
  EXPECT_EQ(verdict.finding, Finding::Same);
  EXPECT_EQ(verdict.changed_instructions, 2U);
  EXPECT_EQ(verdict.changed_that_ran, 1U);
}

TEST(Execute, HelperLanesMatterOnlyToDerivatives) {
  const std::string sample =
      "image_sample v[4:7], v[2:3], s[8:15], s[16:19] dmask:15 dim:SQ_RSRC_IMG_2D; s_waitcnt vmcnt(0); exp mrt0 v4, "
      "v5, v6, v7 done vm";
  const std::string plain = "exp mrt0 v2, v3, off, off done vm", whole_quads = "s_wqm_b64 exec, exec";
  EXPECT_CONTAINS(summary(fragment(whole_quads, sample), fragment("", sample)), "differs");
  EXPECT_EQ(summary(fragment(whole_quads, plain), fragment("", whole_quads + ";" + plain)), "same");
  // Where some of a quad's pixels have branched away, a derivative may be anything.
  const auto divergent = [&](const std::string& others) {
    return fragment(whole_quads, others +
                                     ";s_and_b32 exec_lo, exec_lo, 0x55555555; s_and_b32 exec_hi, exec_hi, 0x55555555; "
                                     "v_mov_b32 v2, v0; v_mov_b32 v3, v1;" +
                                     sample);
  };
  EXPECT_EQ(summary(divergent(""), divergent("v_mov_b32 v2, 4.0")), "close");
}

TEST(Execute, LeftoversInRegistersAreMasked) {
  const auto exporting = [](const std::string& text) {
    return fragment("", "v_mul_f32 v4, v2, v3; v_add_f32 v5, v4, v2; v_sub_f32 v6, v5, v3;" + text);
  };
  // The source gives the second channel a value only in a branch.
  const auto sometimes = [&](const std::string& reg, const std::string& first = "v6") {
    return exporting("v_cmpx_lt_f32 v2, v3; v_mov_b32 " + reg + ", 1.0; s_mov_b64 exec, s[6:7]; exp mrt0 " + first +
                     ", " + reg + ", off, off done");
  };
  EXPECT_EQ(summary(sometimes("v4"), sometimes("v5")), "close");
  EXPECT_EQ(summary(sometimes("v4"), sometimes("v9")), "close");
  EXPECT_CONTAINS(summary(sometimes("v4"), sometimes("v4", "v5")), "differs");
  EXPECT_EQ(summary(exporting("v_cvt_f16_f32 v4, v6; exp mrt0 v4, v4, off, off done compr"),
                    exporting("v_cvt_f16_f32 v5, v6; exp mrt0 v5, v5, off, off done compr")),
            "close");
}

TEST(Execute, TheWrongRegisterIsNoLeftover) {
  const std::string work = "v_mul_f32 v4, v2, v3; v_add_f32 v5, v4, v2; v_sub_f32 v6, v5, v3;";
  const Binary right = fragment("", work + "exp mrt0 v6, v4, v5, off done");
  for (const char* wrong : {"v6, v5, v4, off done", "v6, v5, v5, off done", "v6, v2, v5, off done", "v6, v4, v5, off"})
    EXPECT_CONTAINS(summary(right, fragment("", work + "exp mrt0 " + wrong)), "differs") << wrong;
  const auto storing = [](const std::string& text) {
    return awaited("v_add_f32 v1, v4, v5;" + text + "; buffer_store_dwordx2 v[4:5], v9, s[12:15], 0 offen offset:4");
  };
  EXPECT_CONTAINS(summary(storing("s_nop 0"), storing("v_swap_b32 v4, v5")), "differs");
}

TEST(Execute, TooLittleLdsShows) {
  const Binary roomy = awaited("ds_write_b32 v9, v4; ds_read_b32 v1, v9; s_waitcnt lgkmcnt(0)");
  Binary cramped = roomy;
  cramped.shared_bytes = 1024;
  EXPECT_CONTAINS(summary(roomy, cramped), "differs");
}

TEST(Execute, AnImageHasTheSizeThatItsDescriptorSays) {
  const std::string store = ";exp mrt0 v4, off, off, off done vm";
  const Binary asks = fragment(
      "", "v_mov_b32 v4, 0; image_get_resinfo v4, v4, s[8:15] dmask:2 dim:SQ_RSRC_IMG_2D; s_waitcnt vmcnt(0)" + store);
  const std::string reads = "s_bfe_u32 s0, s10, 0xe000e; v_add_nc_u32 v4, s0, ";
  EXPECT_EQ(summary(asks, fragment("", reads + "1" + store)), "same");
  EXPECT_CONTAINS(summary(asks, fragment("", reads + "0" + store)), "differs");
}

TEST(Execute, OnlyTheOrderOfRacingStoresIsOpen) {
  const auto racing = [](const std::string& first, const std::string& second) {
    const std::string place = ", off, s[12:15], 0 offset:4;";
    return awaited("buffer_store_dword " + first + place + "buffer_store_dword " + second + place + "v_mov_b32 v1, v4");
  };
  EXPECT_EQ(summary(racing("v5", "v6"), racing("v6", "v5")), "same");
  EXPECT_CONTAINS(summary(racing("v5", "v6"), racing("v5", "v7")), "differs");
}

TEST(Execute, WhatAnEpilogGetsIsAnOutput) {
  const auto leaving = [](const std::string& text) {
    return fragment("", text + ";s_mov_b32 s2, s1; s_setpc_b64 s[2:3]");
  };
  const Binary before = leaving("v_add_f32 v4, v2, v3; v_mul_f32 v0, v4, v4");
  EXPECT_EQ(summary(before, leaving("v_add_f32 v5, v3, v2; v_mul_f32 v0, v5, v5")), "same");
  EXPECT_CONTAINS(compare_binaries(before, leaving("v_sub_f32 v4, v2, v3; v_mul_f32 v0, v4, v4")).detail,
                  "v0 at the jump to the epilog");
}

TEST(Execute, AChangedInterfaceIsNoAlarm) {
  const Binary before = awaited("v_add_f32 v1, s0, v4");
  Binary moved = awaited("v_add_f32 v1, s1, v4"), more = awaited("v_add_f32 v1, s0, v4; v_add_f32 v1, s1, v1"),
         wrong = awaited("v_sub_f32 v1, s0, v4");
  EXPECT_CONTAINS(summary(before, moved), "differs");
  moved.interface = more.interface = wrong.interface = "another";
  EXPECT_EQ(summary(before, moved), "same");
  EXPECT_EQ(summary(before, more), "no verdict: outputs differ, but its arguments changed");
  EXPECT_CONTAINS(summary(before, wrong), "differs");
}

TEST(Execute, RefusesWhatItCannotRun) {
  const Binary sound = awaited("v_mov_b32 v1, v4");
  const auto spoilt = [&](const auto& spoil) {
    Binary binary = sound;
    spoil(binary);
    return summary(sound, binary);
  };
  EXPECT_EQ(spoilt([](Binary& binary) { binary.words[0] = ~0U; }), "no verdict: it has an unknown instruction");
  EXPECT_CONTAINS(spoilt([](Binary& binary) { binary.words.resize(binary.code_dwords = 1 << 19); }), "more than 1 MiB");
  EXPECT_CONTAINS(spoilt([](Binary& binary) { binary.scratch_bytes_per_lane = 1 << 30; }), "scratch memory");
  EXPECT_CONTAINS(spoilt([](Binary& binary) { binary.workgroup_size = {1 << 16, 1 << 16, 1}; }), "no verdict");
  EXPECT_CONTAINS(spoilt([](Binary& binary) { ++binary.code_dwords; }), "no verdict");
  EXPECT_EQ(unpack_binary(pack(sound)), sound);
  EXPECT_CONTAINS(error_of([&] { unpack_binary(pack(sound).substr(0, 20)); }), "cut short");
}

TEST(Execute, AnyWordsGetAVerdict) {
  constexpr std::array<uint32_t, 12> formats = {0xbe800000, 0x80000000, 0x7e000000, 0x7c000000, 0,          0xd4000000,
                                                0xf4000000, 0xd8000000, 0xe0000000, 0xf0000000, 0xdc008000, 0xf8000000};
  std::mt19937 random(1);
  // A bit is set only if all of so many draws have it.
  const auto sparse = [&](unsigned draws) {
    uint32_t bits = ~0U;
    while (draws-- != 0) bits &= random();
    return bits;
  };
  size_t judged = 0;
  for (unsigned round = 0; round < 50; ++round) {
    std::vector<uint32_t> words = {static_cast<uint32_t>(random()) & 0x03ffff7f};
    while (words.size() < 24)
      words.insert(words.end(), {formats[random() % formats.size()] | (sparse(2) & 0x01ffffff), sparse(3)});
    const auto [before, after] = any_binaries(words);
    judged += compare_binaries(before, after).finding != Finding::NoVerdict;
  }
  EXPECT_GT(judged, 2U);
}

}  // namespace
}  // namespace fossilstat::rdna
