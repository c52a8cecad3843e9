#include <fmt/core.h>

#include <numeric>

#include "compiler/builtin/backend/tests/support.h"
#include "compiler/builtin/mir/text.h"

namespace fossilstat::builtin::backend {
namespace {

// Makes `count` values in the file, which are all live while a loop runs, and then adds them up.
std::string many_live_values(char file, unsigned count) {
  std::string body;
  for (unsigned i = 0; i < count; ++i)
    body += file == 'v' ? fmt::format("%{}:v1 = v_mul_u32_u24 {}, %1\n", 1000 + i, i)
                        : fmt::format("%{}:s1 = s_mul_i32 {}, %2\n", 1000 + i, i);
  body += R"(
    p_loop
      %5:s1 = p_phi 0, %7
      %6:s2 = v_cmp_ge_u32 %5, %1
      p_if %6
        p_break
      p_else
      p_end_if
      %7:s1 = s_add_u32 %5, 8
    p_end_loop
    %2000:v1 = p_phi %5
  )";
  for (unsigned i = 0; i < count; ++i)
    body += fmt::format("%{}:v1 = v_add_nc_u32 %{}, %{}\n", 2001 + i, 1000 + i, 2000 + i);
  return body + fmt::format("%99:v1 = p_copy %{}", 2000 + count);
}

TEST(Spill, TheValueThatIsNeededLatestMakesWay) {
  EXPECT_TEXT(after("spill", R"(
    compute graph
    b0:
      p_start
      %1:v1 = v_mov_b32 1
      %2:v1 = v_mov_b32 2
      %3:v1 = v_mov_b32 3
      %4:v1 = v_add_f32 %2, %3
      %5:v1 = v_add_f32 %1, %4)",
                    {.vgpr_limit = 2}),
              R"(
    compute 1 1 1 graph
    b0:
      p_start
      %6:v1 = v_mov_b32 1
      p_spill %6, 0 storage=spills
      %2:v1 = v_mov_b32 2
      %3:v1 = v_mov_b32 3
      %4:v1 = v_add_f32 %2, %3
      %7:v1 = p_reload 0 storage=spills
      %5:v1 = v_add_f32 %7, %4)");
}

TEST(Spill, AConstantIsMadeAgainInstead) {
  EXPECT_TEXT(after("spill", R"(
    compute graph
    b0:
      p_start
      %1:s1 = p_copy 1
      %2:s1 = s_not_b32 2
      %3:s1 = s_not_b32 3
      %4:s1 = s_add_u32 %2, %3
      %5:s1 = s_add_u32 %1, %4)",
                    {.sgpr_limit = 2}),
              R"(
    compute 1 1 1 graph
    b0:
      p_start
      %2:s1 = s_not_b32 2
      %3:s1 = s_not_b32 3
      %4:s1 = s_add_u32 %2, %3
      %6:s1 = p_copy 1
      %5:s1 = s_add_u32 %6, %4)");
}

TEST(Spill, MoreVgprsThanTheHardwareHasGoToScratch) {
  const std::string body = many_live_values('v', 800);
  const Binary binary = compile(kernel(body));
  EXPECT_GT(statistic(binary, "Pre-Sched VGPRs"), 800U);
  EXPECT_GT(statistic(binary, "Spilled VGPRs"), 800U - 256);
  EXPECT_GE(statistic(binary, "Scratch size"), statistic(binary, "Spilled VGPRs") * 4 * wave_size);
  EXPECT_EQ(execute(binary)[9], 16 + 9 * (799 * 800 / 2U));
}

TEST(Spill, AllTheWavesOfAWorkgroupFitAtOnce) {
  const std::string body = many_live_values('v', 200);
  EXPECT_EQ(statistic(compile(kernel(body, 512)), "Spilled VGPRs"), 0U);
  EXPECT_LE(compile(kernel(body, 513)).vgpr_count, 168U);
  const Binary largest = compile(kernel(body, 1024));
  EXPECT_LE(largest.vgpr_count, 128U);
  EXPECT_EQ(statistic(largest, "Subgroups per SIMD"), 8U);
  EXPECT_EQ(execute(largest)[9], 16 + 9 * (199 * 200 / 2U));
}

TEST(Spill, MoreSgprsThanTheHardwareHasGoToLanes) {
  const std::string body = many_live_values('s', 200);
  const Binary binary = compile(kernel(body));
  EXPECT_GT(statistic(binary, "Spilled SGPRs"), 200U - 108);
  EXPECT_EQ(statistic(binary, "Scratch size"), 0U);
  expect_results(body, [](uint32_t lane, uint32_t) { return (lane + 7) / 8 * 8 + 3 * (199 * 200 / 2); });
}

TEST(Spill, ATinyFileForcesBothKinds) {
  const Binary binary = compile(kernel(many_live_values('v', 12), 41), {.sgpr_limit = 6, .vgpr_limit = 8});
  EXPECT_EQ(binary.vgpr_count, 8U);
  EXPECT_GT(statistic(binary, "Spilled SGPRs"), 0U);
  EXPECT_GT(statistic(binary, "Spilled VGPRs"), 0U);
}

TEST(Schedule, LoadsGoFirstAndIndependentChainsInterleave) {
  EXPECT_TEXT(after("schedule", R"(
    compute graph
    b0:
      %1:v1@v0, %2:s4@s[0:3] = p_start
      %3:v1 = v_not_b32 %1
      %4:v1 = v_not_b32 %3
      %5:v1 = v_bfrev_b32 %1
      %6:v1 = v_bfrev_b32 %5
      %7:v1 = buffer_load_dword %2, %1, 0 offen
      %8:v1 = v_add3_u32 %4, %6, %7
      ds_write_b32 %1, %8 storage=shared)"),
              R"(
    compute 1 1 1 graph
    b0:
      %1:v1@v0, %2:s4@s[0:3] = p_start
      %7:v1 = buffer_load_dword %2, %1, 0 offen
      %3:v1 = v_not_b32 %1
      %5:v1 = v_bfrev_b32 %1
      %4:v1 = v_not_b32 %3
      %6:v1 = v_bfrev_b32 %5
      %8:v1 = v_add3_u32 %4, %6, %7
      ds_write_b32 %1, %8 storage=shared)");
}

TEST(Schedule, ALoadPassesNeitherAStoreToItsStorageNorABarrierNorAChangeOfExec) {
  for (const char* obstacle :
       {"buffer_store_dword %2, _, 0, %3 storage=global", "p_barrier storage=global", "exec = v_cmpx_eq_u32 0, %3"})
    EXPECT_CONTAINS(plain(after("schedule", fmt::format(R"(
      compute graph
      b0:
        %1:v1@v0, %2:s4@s[0:3] = p_start
        %3:v1 = v_not_b32 %1
        {}
        %4:v1 = buffer_load_dword %2, %1, 0 offen storage=global
        ds_write_b32 %3, %4 storage=shared)",
                                                        obstacle))),
                    fmt::format("{}\n%4:v1 = buffer_load_dword", obstacle));
}

TEST(Schedule, HidesLatencyWithoutCostingAWave) {
  std::string body = "%200:v1 = p_copy 0\n";
  for (unsigned i = 0; i < 60; ++i)
    body += fmt::format("%{0}:v1 = buffer_load_dword %3, _, 0 offset={1}\n%{2}:v1 = v_add_nc_u32 %{0}, %{3}\n", 100 + i,
                        4 * i, 201 + i, 200 + i);
  const std::string text = kernel(body + "%99:v1 = p_copy %260");
  const Binary on = compile(text), off = compile(text, {.disabled = {"schedule"}});
  EXPECT_EQ(statistic(on, "Subgroups per SIMD"), statistic(off, "Subgroups per SIMD"));
  EXPECT_LT(statistic(on, "Latency"), statistic(off, "Latency") / 10);
}

TEST(Allocate, PartsShareTheirTuplesAlignedRegistersAndMasksPreferVcc) {
  EXPECT_TEXT(after("allocate", R"(
    compute graph
    b0:
      %1:v1@v0, %2:s1@s1 = p_start
      %3:s2 = p_create_vector %2, 0
      %4:s4 = s_load_dwordx4 %3, _
      %5:v2 = buffer_load_dwordx2 %4, _, 0
      %6:v1, %7:v1 = p_split_vector %5
      %8:s2 = v_cmp_lt_f32 %6, %7
      %9:v1 = v_cndmask_b32 %6, %1, %8
      %10:v2 = p_create_vector %9, %7
      buffer_store_dwordx2 %4, _, %2, %10 storage=global)"),
              R"(
    compute 1 1 1 allocated
    b0:
      %1:v1@v0, %2:s1@s1 = p_start
      %3:s2@s[2:3] = p_create_vector %2@s1, 0
      %4:s4@s[4:7] = s_load_dwordx4 %3@s[2:3], _
      %5:v2@v[1:2] = buffer_load_dwordx2 %4@s[4:7], _, 0
      %6:v1@v1, %7:v1@v2 = p_split_vector %5@v[1:2]
      %8:s2@vcc = v_cmp_lt_f32 %6@v1, %7@v2
      %9:v1@v1 = v_cndmask_b32 %6@v1, %1@v0, %8@vcc
      %10:v2@v[1:2] = p_create_vector %9@v1, %7@v2
      buffer_store_dwordx2 %4@s[4:7], _, %2@s1, %10@v[1:2] storage=global)");
}

TEST(Allocate, TheValidatorNamesTheBrokenRule) {
  const auto error_in = [](const char* instructions) {
    const std::string start = "compute allocated\nb0:\n%1:v1@v0, %2:s1@s0 = p_start\n";
    return error_of([&] { validate(mir::parse_program(start + instructions)); });
  };
  EXPECT_EQ(error_in("%3:v1@v1 = v_not_b32 %1@v0\n%4:v1@v0 = v_and_b32 %1@v0, %3@v1"), "no error");
  EXPECT_CONTAINS(error_in("%3:v1@v0 = v_not_b32 %1@v0\n%4:v1@v0 = v_and_b32 %1@v0, %3@v0"), "not overwritten");
  EXPECT_CONTAINS(error_in("%3:v1@v0 = v_not_b32 %1@v0\nb1: linear=0 logical=0\n%4:v1@v1 = v_not_b32 %1@v0"),
                  "not overwritten");
  EXPECT_CONTAINS(error_in("%3:v1@v0 = v_not_b32 %1@v1"), "stays in one place");
  EXPECT_CONTAINS(error_in("%3:s1@s104 = s_not_b32 %2@s0"), "inside its file");
  EXPECT_CONTAINS(error_in("%3:s2@s[1:2] = s_not_b64 0L"), "aligned");
  EXPECT_CONTAINS(error_in("%3:v1@v1 = v_fmac_f32 %1@v0, %1@v0, %1@v0"), "tied operand");
  EXPECT_CONTAINS(error_in("%3:v1@v1 = v_not_b32 %3@v1"), "written before it is read");
  EXPECT_CONTAINS(error_in("%3:v1 = v_not_b32 %1@v0"), "has a register");
}

TEST(LowerPseudos, CopiesThatOverlapOrFormCyclesLeaveSccAlone) {
  EXPECT_TEXT(after("lower-pseudos", R"(
    compute allocated
    b0:
      %1:v1@v0, %2:v1@v1, %3:s1@s0, %4:s1@s1, %5:s2@s[2:3] = p_start
      %6:v3@v[0:2] = p_create_vector %2@v1, %1@v0, %1@v0
      %7:s2@s[0:1] = p_create_vector %4@s1, %3@s0
      %8:s8@s[8:15] = p_create_vector %5@s[2:3], 0x80000000, 0x1234, 0xff00, 0x12345678, -1L
      %9:v4@v[3:6] = p_create_vector %5@s[2:3], 0L)"),
              R"(
    compute 1 1 1 hardware
    b0:
      v2 = v_mov_b32 v0 copy
      v0, v1 = v_swap_b32 v1, v0 copy
      s104 = s_mov_b32 s0 copy
      s0 = s_mov_b32 s1 copy
      s1 = s_mov_b32 s104 copy
      s[8:9] = s_mov_b64 s[2:3] copy
      s10 = s_brev_b32 1 copy
      s11 = s_movk_i32 offset=4660 copy
      s12 = s_bfm_b32 8, 8 copy
      s13 = s_mov_b32 0x12345678 copy
      s[14:15] = s_mov_b64 -1L copy
      v[3:4] = v_lshrrev_b64 0, s[2:3] copy
      v[5:6] = v_lshrrev_b64 0, 0L copy)");
}

TEST(LowerPseudos, ABarrierOfOneWaveIsNothing) {
  const std::string_view body = R"(
    ds_write_b32 %4, %1 storage=shared
    p_barrier offset=23 storage=shared
    %99:v1 = ds_read_b32 %4 offset=4 storage=shared)";
  EXPECT_LACKS(assembly(kernel(body, 64)), "s_barrier");
  EXPECT_CONTAINS(plain(assembly(kernel(body, 128))), "s_waitcnt lgkmcnt(0)\ns_barrier\n");
}

TEST(LowerPseudos, ReductionsAndScansSkipInactiveLanes) {
  const auto sum = [](uint32_t from, uint32_t to) { return (from + to - 1) * (to - from) / 2; };
  expect_results("%99:v1 = p_inclusive_scan %1", [&](uint32_t lane, uint32_t) { return sum(0, lane + 1); });
  expect_results("%99:v1 = p_exclusive_scan %1", [&](uint32_t lane, uint32_t) { return sum(0, lane); });
  for (const uint32_t size : {2, 4, 8, 16, 32, 64})
    expect_results(fmt::format("%99:v1 = p_reduce %1 cluster_size={}", size), [&](uint32_t lane, uint32_t lanes) {
      return sum(lane / size * size, std::min(lanes, lane / size * size + size));
    });
}

TEST(LowerPseudos, AWideScanCarriesIntoItsHighHalf) {
  expect_results(R"(
    %5:v2 = p_create_vector 0x40000000, 0
    %6:v2 = p_inclusive_scan %5 reduction_bits=64
    %99:v1 = p_extract_vector %6, 1)",
                 [](uint32_t lane, uint32_t) { return (lane + 1) / 4; });
}

}  // namespace
}  // namespace fossilstat::builtin::backend
