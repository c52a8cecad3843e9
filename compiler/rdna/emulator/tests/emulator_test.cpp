#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/rdna/emulator/numbers.h"
#include "compiler/rdna/emulator/tests/kernel.h"
#include "compiler/rdna/emulator/units.h"
#include "core/tests/support.h"

namespace fossilstat::rdna::emulator {
namespace {

// Runs instructions, separated by semicolons, on a buffer that counts from 100, and stores v1. v9 is the lane's offset.
std::vector<uint32_t> run_text(std::string text, unsigned waves = 1, unsigned wave_size = 64) {
  text = "v_lshlrev_b32 v9, 2, v0;" + text + ";buffer_store_dword v1, v9, s[0:3], 0 offen;s_endpgm";
  std::ranges::replace(text, ';', '\n');
  std::vector<uint32_t> buffer(128);
  std::iota(buffer.begin(), buffer.end(), 100);
  return run_kernel(llvm::assemble(text, wave_size), buffer, waves, wave_size);
}

TEST(Emulator, GivesTheResultsOfTheIsaGuide) {
  struct Case {
    const char* text;
    unsigned lane;
    uint32_t expected;
  };
  const std::vector<Case> cases = {
      {"v_add_f32 v1, 1.0, 0.5 mul:2", 0, 0x40400000},
      {"v_add_f32 v1, 0.5, 0.5 clamp mul:4", 0, 0x3f800000},
      {"v_mov_b32 v1, 0; v_add_f16 v1, 1.0, 1.0 mul:2", 0, 0x4000},  // no omod while denormals are kept
      {"v_mul_f32 v1, 1.0, v0", 5, 0},                               // a denormal
      {"v_mov_b32 v1, -1; v_add_nc_u16 v1, v0, 1", 5, 0xffff0006},
      {"v_mov_b32 v1, -1; v_mov_b32_sdwa v1, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", 5, 0xffff05ff},
      {"v_mov_b32 v2, 0x80ff; v_mov_b32_sdwa v1, sext(v2) src0_sel:BYTE_1", 0, 0xffffff80},
      {"v_mov_b32 v1, -1; v_mov_b32_dpp v1, v0 row_shr:2", 17, 0xffffffff},
      {"v_mov_b32 v1, -1; v_mov_b32_dpp v1, v0 row_shr:2", 19, 17},
      {"v_mov_b32_dpp v1, v0 quad_perm:[3,2,1,0]", 4, 7},
      {"v_permlanex16_b32 v1, v0, -1, -1", 35, 63},
      {"v_mov_b32 v2, 4; ds_bpermute_b32 v1, v2, v0; s_waitcnt lgkmcnt(0)", 40, 33},
      {"v_sub_nc_u32 v1, v0, 9 clamp", 5, 0},
      {"v_mbcnt_lo_u32_b32 v1, -1, 0; v_mbcnt_hi_u32_b32 v1, -1, v1", 45, 45},
      {"v_cvt_pkrtz_f16_f32 v1, 1.0, 0x47ffffff", 0, 0x7bff3c00},
      {"buffer_load_dword v1, v9, s[0:3], 0 offen offset:500; s_waitcnt vmcnt(0)", 2, 227},
      {"buffer_load_dword v1, v9, s[0:3], 0 offen offset:500; s_waitcnt vmcnt(0)", 3, 0},
      {"v_mov_b32 v1, 1; v_cmpx_gt_u32 4, v0; v_mov_b32 v1, 2; s_mov_b64 exec, -1", 4, 1},
      {"v_cmp_eq_u32 vcc, v7, v7; s_and_b64 vcc, vcc, 0; v_cndmask_b32 v1, v0, v7, vcc", 6, 6},
      {"s_round_mode 3; v_mov_b32 v1, 0x33c00000; v_add_f32 v1, 1.0, v1", 0, 0x3f800000},
      {"s_round_mode 1; v_mov_b32 v1, 0x30000000; v_add_f32 v1, 1.0, v1", 0, 0x3f800001},
      {"s_round_mode 12; v_mov_b32 v1, 0; v_cvt_f16_f32 v1, 0x3f803fff", 0, 0x3c01},
      {"s_denorm_mode 15; v_mul_f32 v1, 1.0, v0", 5, 5},
      {"v_mov_b32 v2, 0x3f800800; v_fma_f32 v1, v2, v2, 0x00800000", 0, 0x3f801001},  // a tie but for the addend
      {"s_movk_i32 m0, 0x100; v_mov_b32 v2, 8; v_mov_b32 v3, 2; ds_add_rtn_u32 v1, v2, v3 gds; s_waitcnt 0", 5, 10},
      {"s_mov_b32 m0, 0; ds_append v1 offset:4 gds; ds_append v1 offset:4 gds; s_waitcnt 0", 5, 64},
      {"v_mov_b32 v1, -1; buffer_load_ubyte_d16_hi v1, v9, s[0:3], 0 offen; s_waitcnt 0", 2, 0x0066ffff},
      {"s_bitreplicate_b64_b32 s[8:9], 5; v_mov_b32 v1, s8", 0, 0x33},
      {"ds_swizzle_b32 v1, v0 offset:0xc020; s_waitcnt 0", 63, 32},
      {"v_mov_b32 v1, 0x40003c00; v_pk_fmac_f16 v1, v1, v1", 0, 0x46004000},
  };
  for (const Case& test : cases) EXPECT_EQ(run_text(test.text)[test.lane], test.expected) << test.text;
}

TEST(Emulator, InWave32ALaneMaskIsOneRegister) {
  const std::vector<uint32_t> result = run_text(
      "s_mov_b32 vcc_hi, 7; s_mov_b32 s9, 30; v_mov_b32 v1, vcc_hi; v_cmp_gt_u32 vcc_lo, 36, v0;"
      "s_and_saveexec_b32 s8, vcc_lo; v_add_nc_u32 v1, vcc_hi, s9; s_mov_b32 exec_lo, s8",
      2, 32);
  EXPECT_EQ(result[35], 37U);
  EXPECT_EQ(result[36], 7U);
  EXPECT_EQ(result[64], 164U);
}

TEST(Emulator, FaultsWhereTheHardwareWouldGoAstray) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"v_add_nc_u32 v1, v0, v7", "the data is undefined"},
      {"v_add_nc_u16 v1, v0, 1", "undefined (bits 0xffff0000)"},
      {"s_cmp_eq_u32 s20, 0; s_cbranch_scc1 0", "SCC is undefined"},
      {"v_cmpx_eq_u32 v7, v0", "exec is undefined"},
      {"buffer_load_dword v1, v9, s[0:3], 0 offen", "reads v1 without waiting on vmcnt"},
      {"buffer_load_dword v1, v9, s[0:3], 0 offen; v_mov_b32 v1, 0", "overwrites v1"},
      {"ds_read_b32 v2, v9; ds_read_b32 v1, v9; s_waitcnt lgkmcnt(1)", "reads v1 without waiting on lgkmcnt"},
      {"s_load_dword s8, s[4:5], 0; s_load_dword s9, s[4:5], 0; s_waitcnt lgkmcnt(1); v_mov_b32 v1, s8", "reads s8"},
      {"buffer_store_dword v0, v9, s[0:3], 0 offen; s_load_dword s8, s[4:5], 0; s_waitcnt 0; v_mov_b32 v1, s8",
       "the data is undefined"},
      {"exp param0 v0, v0, v0, v0; v_mov_b32 v0, 0", "without waiting on expcnt"},
      {"exp param0 v0, v0, v0, v0; s_mov_b64 exec, 1", "overwrites exec without waiting on expcnt"},
      {"s_mov_b32 m0, 0; ds_add_u32 v9, v0 gds; v_mov_b32 v0, 0", "overwrites v0 without waiting on expcnt"},
      {"ds_read_b32 v1, v9; s_waitcnt lgkmcnt(0)", "the data is undefined"},
      {"global_load_dword v1, v9, s[4:5] offset:2000", "no memory holds"},
      {"scratch_load_dword v1, v9, off", "FLAT_SCRATCH is undefined"},
      {"v_mov_b32 v64, 0", "beyond the wave's 64 VGPRs"},
      {"s_clause 1; s_load_dword s8, s[4:5], 0; v_mov_b32 v1, 0", "a clause of 2"},
      {"s_branch -1", "still running after 100000 instructions"},
      {"s_branch 1; v_mov_b32 v1, 1000", "no instruction begins"},
  };
  for (const auto& test : cases) EXPECT_CONTAINS(error_of([&] { run_text(test.first); }), test.second) << test.first;
}

TEST(Emulator, AStoreReachesAnotherWaveOnlyThroughAWaitAndABarrier) {
  const auto exchange = [](const std::string& between) {
    return run_text(
        "ds_write_b32 v9, v0;" + between + ";v_xor_b32 v2, 256, v9; ds_read_b32 v1, v2; s_waitcnt lgkmcnt(0)", 2);
  };
  EXPECT_EQ(exchange("s_waitcnt lgkmcnt(0); s_barrier")[3], 67U);
  EXPECT_CONTAINS(error_of([&] { exchange("s_barrier"); }), "without a wait and a barrier");
}

// A uniform loop inside a divergent `if`. With no lanes, what it counts on is never written, so the jump over it
// must stay however short the loop is.
TEST(Emulator, CatchesTheHangOfAnUnsafelyRemovedJump) {
  const auto loop = [](const std::string& jump) {
    return run_text("v_mov_b32 v1, 1; v_cmpx_gt_u32 0, v0;" + jump +
                    ";again: v_add_nc_u32 v1, -1, v1; v_readfirstlane_b32 s8, v1; s_cmp_lg_u32 s8, 0;"
                    "s_cbranch_scc1 again; after: s_mov_b64 exec, -1");
  };
  EXPECT_EQ(loop("s_cbranch_execz after")[0], 1U);
  EXPECT_CONTAINS(error_of([&] { loop(""); }), "still running");
}

TEST(Emulator, KnowsEveryArithmeticOpcode) {
  for (const isa::OpInfo& op : isa::op_table) {
    const bool scalar = isa::is_salu(op.format);
    if ((!scalar && (op.format < isa::Format::Vop1 || op.format > isa::Format::Vop3p)) || isa::interpolates(op) ||
        op.name == "s_setreg_b32" || op.name == "s_swappc_b64")
      continue;
    Wave wave(2, 0);
    wave.write(isa::exec, {all_lanes}, 2);
    wave.write(isa::vcc, {}, 2);
    const isa::Reg result = scalar || op.has(isa::flag::scalar_result) ? isa::vcc : isa::vgpr(0);
    const isa::Instruction in{
        .op = *isa::find_op(op.name),
        .dst = result,
        .carry = isa::vcc,
        .src = {scalar || op.name == "v_writelane_b32" ? isa::vcc : isa::vgpr(0), isa::vcc, isa::vcc}};
    EXPECT_EQ(error_of([&] { scalar ? run_scalar(wave, in) : run_vector(wave, in); }), "no error") << op.name;
  }
}

TEST(Emulator, EveryHalfSurvivesConversion) {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    if ((bits & 0x7fff) > 0x7c00) continue;
    ASSERT_EQ(half_bits(half_value(bits)), bits);
  }
  EXPECT_EQ(half_bits(2049), half_bits(2048));
  EXPECT_EQ(half_bits(2051), half_bits(2052));
  EXPECT_EQ(half_bits(65520), 0x7c00);
}

}  // namespace
}  // namespace fossilstat::rdna::emulator
