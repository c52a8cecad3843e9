#include <fmt/core.h>

#include "compiler/builtin/backend/tests/support.h"
#include "compiler/builtin/mir/text.h"
#include "compiler/rdna/isa/encoding.h"

namespace fossilstat::builtin::backend {
namespace {

TEST(Shrink, ChoosesTheShortForms) {
  EXPECT_TEXT(after("shrink", R"(
    compute hardware
    b0:
      v0 = v_sub_f32 v1, s0
      vcc = v_cmp_lt_f32 v1, 0
      v0 = v_fma_f32 v1, s0, v0
      v0 = v_fma_f32 v1, v2, 3.0
      v0 = v_fma_f32 3.0, v1, v2
      s0 = s_add_u32 s0, 1000
      scc = s_cmp_lt_u32 1000, s0)"),
              R"(
    compute 1 1 1 hardware
    b0:
      v0 = v_subrev_f32 s0, v1
      vcc = v_cmp_gt_f32 0, v1
      v0 = v_fmac_f32 s0, v1, v0
      v0 = v_fmaak_f32 v1, v2, 0x40400000
      v0 = v_fmamk_f32 v1, 0x40400000, v2
      s0 = s_addk_i32 s0 offset=1000
      scc = s_cmpk_gt_u32 s0 offset=1000)");
}

std::string branch_after(std::string_view instructions) {
  return after("shrink", fmt::format(R"(
    compute hardware
    b0:
      {}
      s[0:1], scc = s_and_b64 exec, vcc
      s_cbranch_scc0 scc to=1
    b1: linear=0)",
                                     instructions));
}

TEST(Shrink, BranchesOnVccOnlyIfNoInactiveLaneCanBeSet) {
  EXPECT_CONTAINS(branch_after("vcc = v_cmp_eq_u32 0, v0"), "s_cbranch_vccz");
  EXPECT_LACKS(branch_after("vcc = s_not_b64 s[2:3]"), "vccz");
  EXPECT_LACKS(branch_after("vcc = v_cmp_eq_u32 0, v0\nexec = s_mov_b64 s[2:3]"), "vccz");
  EXPECT_LACKS(branch_after(""), "vccz");
}

TEST(Shrink, LeavesWhatTheShortFormsCannotSay) {
  EXPECT_UNCHANGED("shrink", R"(
    compute hardware
    b0:
      v0 = v_fma_f32 v1, v2, v0 neg=1
      v0 = v_fma_f32 v1, v2, v3
      s0, scc = s_add_u32 s0, 1000
      s0 = s_add_u32 s1, 1000
      scc = s_cmp_lt_u32 s0, 0x10000
      scc = s_cmp_lt_i32 s0, 0x8000)");
}

std::string with_waits(std::string_view text) {
  mir::Program program = run_passes(text, "waits", "waits");
  return isa::disassemble(assemble(program).code);
}

TEST(Waits, CountWhatReturnsInOrderAndDrainWhatDoesNot) {
  EXPECT_TEXT(with_waits(R"(
    fragment hardware
    b0:
      v0 = buffer_load_dword s[0:3], _, 0
      v1 = buffer_load_dword s[0:3], _, 0
      buffer_store_dword s[0:3], _, 0, v9 storage=global
      s4 = s_load_dword s[0:1], _
      s5 = s_load_dword s[0:1], _
      v2 = v_mov_b32 v0
      v2 = v_mov_b32 s4
      v2 = v_mov_b32 s5
      exp v2, _, _, _ mask=1
      v3 = v_mov_b32 v2
      v2 = v_mov_b32 0
      v1 = v_mov_b32 0)"),
              R"(
    buffer_load_dword v0, off, s[0:3], 0
    buffer_load_dword v1, off, s[0:3], 0
    buffer_store_dword v9, off, s[0:3], 0
    s_load_dword s4, s[0:1], null
    s_load_dword s5, s[0:1], null
    s_waitcnt vmcnt(1) lgkmcnt(0)
    v_mov_b32_e32 v2, v0
    v_mov_b32_e32 v2, s4
    v_mov_b32_e32 v2, s5
    exp mrt0 v2, off, off, off
    v_mov_b32_e32 v3, v2
    s_waitcnt vmcnt(0) expcnt(0)
    v_mov_b32_e32 v2, 0
    v_mov_b32_e32 v1, 0)");
}

TEST(Waits, ALoadAtTheEndOfALoopIsAwaitedAtItsStart) {
  EXPECT_TEXT(with_waits(R"(
    compute hardware
    b0:
    b1: linear=0,1 logical=0,1 loops=1
      v1 = v_mov_b32 v0
      v0 = ds_read_b32 v1
      v2 = ds_read_b32 v1
      s_cbranch_scc1 scc to=1
    b2: linear=1
      s_endpgm)"),
              R"(
    BB1:
      s_waitcnt lgkmcnt(1)
      v_mov_b32_e32 v1, v0
      ds_read_b32 v0, v1
      ds_read_b32 v2, v1
      s_cbranch_scc1 BB1
      s_endpgm)");
}

TEST(Waits, OneArmDoesNotWaitForTheOtherArmsLanes) {
  EXPECT_TEXT(with_waits(R"(
    compute hardware
    b0:
    b1: linear=0 logical=0
      v0 = buffer_load_dword s[0:3], _, 0
    b2: linear=1 logical=0
      v0 = v_mov_b32 0
    b3: linear=2 logical=1,2
      v1 = v_mov_b32 v0)"),
              R"(
    buffer_load_dword v0, off, s[0:3], 0
    v_mov_b32_e32 v0, 0
    s_waitcnt vmcnt(0)
    v_mov_b32_e32 v1, v0)");
}

TEST(Waits, ALoadFromBeforeALoopIsAwaitedBeforeIt) {
  EXPECT_TEXT(with_waits(R"(
    compute hardware
    b0:
      v0 = buffer_load_dword s[0:3], _, 0
      v1 = buffer_load_dword s[0:3], _, 0
    b1: linear=0,1 logical=0,1 loops=1
      v2 = v_add_f32 v0, v2
      s_cbranch_scc1 scc to=1
    b2: linear=1 logical=1)"),
              R"(
      buffer_load_dword v0, off, s[0:3], 0
      buffer_load_dword v1, off, s[0:3], 0
      s_waitcnt vmcnt(1)
    BB1:
      v_add_f32_e32 v2, v0, v2
      s_cbranch_scc1 BB1)");
}

TEST(Waits, AnOldScalarLoadIsAwaitedBeforeANewOneStarts) {
  std::string text = "compute hardware\nb0:\ns4 = s_load_dword s[0:1], _\n";
  for (int i = 0; i < 20; ++i) text += "v0 = v_not_b32 v0\n";
  EXPECT_CONTAINS(plain(with_waits(text + "s5 = s_load_dword s[0:1], _\nv0 = v_mov_b32 s4")),
                  "s_waitcnt lgkmcnt(0)\ns_load_dword s5, s[0:1], null\nv_mov_b32");
}

TEST(Waits, ABarrierWaitsOnlyForWhatIsUnderWay) {
  EXPECT_TEXT(with_waits(R"(
    compute hardware
    b0:
      s_waitcnt_vscnt null
      buffer_store_dword s[0:3], _, 0, v0 storage=global
      s_waitcnt offset=0x70
      s_waitcnt_vscnt null
      s_barrier)"),
              R"(
    buffer_store_dword v0, off, s[0:3], 0
    s_waitcnt_vscnt null, 0x0
    s_barrier)");
}

TEST(Waits, TheEmulatorMissesThemWhenTheyAreLeftOut) {
  const std::string text = kernel("%99:v1 = buffer_load_dword %3, %4, 0 offen storage=global");
  EXPECT_CONTAINS(error_of([&] { execute(compile(text, {.disabled = {"waits"}})); }), "without waiting on vmcnt");
}

TEST(Clauses, GroupLoadsFromOneResource) {
  EXPECT_TEXT(after("clauses", R"(
    compute hardware
    b0:
      v0 = buffer_load_dword s[0:3], _, 0
      v1 = buffer_load_dword s[0:3], _, 0 offset=4
      v2 = buffer_load_dword s[4:7], _, 0
      buffer_store_dword s[4:7], _, 0, v9 storage=global
      s8 = s_load_dword s[0:1], _
      s9 = s_load_dword s[2:3], _)"),
              R"(
    compute 1 1 1 hardware
    b0:
      s_clause offset=1
      v0 = buffer_load_dword s[0:3], _, 0
      v1 = buffer_load_dword s[0:3], _, 0 offset=4
      v2 = buffer_load_dword s[4:7], _, 0
      buffer_store_dword s[4:7], _, 0, v9 storage=global
      s_clause offset=1
      s8 = s_load_dword s[0:1], _
      s9 = s_load_dword s[2:3], _)");
}

Binary assembled(std::string_view text) {
  mir::Program program = mir::parse_program(text);
  return assemble(program);
}

TEST(Statistics, CountTheFinalCode) {
  const Binary binary = assembled(R"(
    compute 64 1 1 hardware
    b0:
      s4 = s_load_dword s[0:1], _
      v0 = buffer_load_dword s[0:3], _, 0
      v1 = buffer_load_dword s[0:3], _, 0
      v2 = buffer_load_dword s[8:11], _, 0
      v3 = ds_read_b32 v9
      s5 = s_mov_b32 0x12345678 copy
      v4 = v_not_b32 v9
      s_waitcnt offset=0
      s_cbranch_scc0 scc to=1
    b1: linear=0
      s_endpgm)");
  const std::pair<const char*, uint64_t> expected[] = {
      {"Instructions", 10}, {"Code size", 64}, {"Copies", 1},  {"Branches", 1},    {"VALU", 1},       {"SALU", 1},
      {"VMEM", 3},          {"SMEM", 1},       {"SGPRs", 128}, {"VMEM Clause", 2}, {"SMEM Clause", 1}};
  for (const auto& [name, value] : expected) EXPECT_EQ(statistic(binary, name), value) << name;
}

uint64_t latency_of(std::string_view instructions, std::string_view depths = "") {
  const std::string text = fmt::format("compute 64 1 1 hardware\nb0: {}\n{}", depths, instructions);
  return statistic(assembled(text), "Latency");
}

TEST(Statistics, LatencyIsInOrderIssueWeighedByFrequency) {
  EXPECT_EQ(latency_of("v0 = v_not_b32 v9\nv1 = v_not_b32 v9"), 4U);
  EXPECT_EQ(latency_of("v0 = v_not_b32 v9\nv1 = v_not_b32 v0"), 8U);
  EXPECT_EQ(latency_of("v0 = v_rcp_f32 v9\nv1 = v_not_b32 v0"), 16U);
  EXPECT_EQ(latency_of("buffer_store_dword s[0:3], _, 0, v0 storage=global\ns_endpgm"), 323U);
  EXPECT_EQ(latency_of("s4 = s_buffer_load_dword s[0:3], _\ns_waitcnt offset=0"), 32U);
  EXPECT_EQ(latency_of("s4 = s_buffer_load_dword s[0:3], s5\ns_waitcnt offset=0"), 202U);
  const std::string_view eight = "v0 = v_not_b32 v9\nv1 = v_not_b32 v0";
  EXPECT_EQ(latency_of(eight, "loops=1"), 64U);
  EXPECT_EQ(latency_of(eight, "loops=2"), 256U);
  EXPECT_EQ(latency_of(eight, "loops=3"), 512U);
  EXPECT_EQ(latency_of(eight, "uniform=1 divergent=1"), 3U);
}

TEST(Statistics, ABarrierWaitsForTheOtherWavesOfItsSimd) {
  const auto latency = [](uint32_t lanes) {
    mir::Program program = mir::parse_program(
        fmt::format("compute {} 1 1 hardware\nb0:\nv0 = v_not_b32 v9\nv1 = v_not_b32 v9\ns_barrier", lanes));
    program.info.shared_bytes = 4;
    return statistic(assemble(program), "Latency");
  };
  EXPECT_EQ(latency(128), 5U);
  EXPECT_EQ(latency(512), 16U);
}

TEST(Statistics, WavesAreLimitedByVgprsAndLds) {
  const auto waves = [](uint16_t vgprs, uint32_t shared_bytes) {
    mir::Program program = mir::parse_program("compute 128 1 1 hardware\nb0:\ns_endpgm");
    program.usage.vgprs = vgprs;
    program.info.shared_bytes = shared_bytes;
    return statistic(assemble(program), "Subgroups per SIMD");
  };
  EXPECT_EQ(waves(1, 0), 32U);
  EXPECT_EQ(waves(32, 0), 32U);
  EXPECT_EQ(waves(33, 0), 24U);
  EXPECT_EQ(waves(128, 0), 8U);
  EXPECT_EQ(waves(32, 16384), 8U);
  EXPECT_EQ(waves(32, 17408), 6U) << "only whole workgroups fit";
}

}  // namespace
}  // namespace fossilstat::builtin::backend
