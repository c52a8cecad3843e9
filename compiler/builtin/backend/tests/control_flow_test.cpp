#include <fmt/core.h>

#include "compiler/builtin/backend/tests/support.h"

namespace fossilstat::builtin::backend {
namespace {

TEST(ExecMasks, ADivergentIfHasTwoGraphs) {
  EXPECT_TEXT(after("exec-masks", R"(
    vertex
    %1:s2@s[0:1] = p_start
    p_if %1
      %2:v1 = v_mov_b32 1
    p_else
      %3:v1 = v_mov_b32 2
    p_end_if
    %4:v1 = p_phi %2, %3)"),
              R"(
    vertex graph
    b0:
      %1:s2@s[0:1] = p_start
      %6:s2 = s_and_saveexec_b64 %1
      s_cbranch_execz to=2
    b1: linear=0 logical=0 divergent=1
      %2:v1 = v_mov_b32 1
      %5:v1 = p_copy %2
    b2: linear=0,1
      exec = s_andn2_b64 %6, exec
      s_cbranch_execz to=4
    b3: linear=2 logical=0 divergent=1
      %3:v1 = v_mov_b32 2
      %5:v1 = p_copy %3
    b4: linear=2,3 logical=1,3
      exec = p_copy %6
      %4:v1 = p_copy %5
      s_endpgm)");
}

TEST(ExecMasks, HelpersRunUntilTheLastDerivativeButNeverStore) {
  EXPECT_TEXT(assembly(R"(
    fragment
    %1:v1@v0, %2:s4@s[4:7] = p_start
    buffer_store_dword %2, _, 0, %1 storage=global
    %3:v1 = v_mov_b32 %1 encoding=dpp dpp_control=1 whole_quads
    exp %3, _, _, _ mask=1 done valid_mask)"),
              R"(
    s_mov_b64 s[0:1], exec
    s_wqm_b64 exec, exec
    s_and_saveexec_b64 s[0:1], s[0:1]
    buffer_store_dword v0, off, s[4:7], 0
    s_mov_b64 exec, s[0:1]
    v_mov_b32_dpp v0, v0 quad_perm:[1,0,0,0] row_mask:0xf bank_mask:0xf
    exp mrt0 v0, off, off, off done vm
    s_endpgm)");
}

TEST(ExecMasks, ADemotedLaneGoesOnAsAHelperAndADiscardedOneStops) {
  const auto with = [](const char* kill) {
    return assembly(fmt::format(R"(
      fragment
      %1:v1@v0, %2:s2@s[4:5] = p_start
      {} %2
      %3:v1 = v_mov_b32 %1 encoding=dpp dpp_control=1 whole_quads
      exp %3, _, _, _ mask=1 done valid_mask)",
                                kill));
  };
  EXPECT_TEXT(with("p_demote"), R"(
      s_mov_b64 s[0:1], exec
      s_wqm_b64 exec, exec
      s_andn2_b64 s[0:1], s[0:1], s[4:5]
      s_cbranch_scc0 BB1
      v_mov_b32_dpp v0, v0 quad_perm:[1,0,0,0] row_mask:0xf bank_mask:0xf
      s_mov_b64 exec, s[0:1]
      exp mrt0 v0, off, off, off done vm
      s_endpgm
    BB1:
      s_mov_b64 exec, 0
      exp null off, off, off, off done vm
      s_endpgm)");
  EXPECT_CONTAINS(with("p_discard"), "s_andn2_b64 exec, exec, s[4:5]");
}

TEST(ExecMasks, ARestoredMaskIsNotSavedAgain) {
  EXPECT_TEXT(assembly(R"(
    vertex
    %1:v1@v0, %2:s2@s[4:5], %3:s2@s[6:7] = p_start
    p_if %2
      ds_write_b32 %1, %1 storage=shared
    p_else
    p_end_if
    p_if %3
      ds_write_b32 %1, %1 storage=shared
    p_else
    p_end_if
    exp %1, _, _, _ mask=1)"),
              R"(
      s_and_saveexec_b64 s[0:1], s[4:5]
      s_cbranch_execz BB1
      ds_write_b32 v0, v0
    BB1:
      s_and_b64 exec, s[0:1], s[6:7]
      s_cbranch_execz BB2
      ds_write_b32 v0, v0
    BB2:
      s_mov_b64 exec, s[0:1]
      exp mrt0 v0, off, off, off
      s_endpgm)");
}

TEST(ExecMasks, NestedArmsAndBooleanPhis) {
  expect_results(R"(
    %5:s2 = v_cmp_gt_u32 30, %1
    p_if %5
      %6:s2 = v_cmp_gt_u32 10, %1
      p_if %6
        %7:v1 = v_add_nc_u32 100, %1
      p_else
        %8:s2 = v_cmp_eq_u32 15, %1
      p_end_if
      %9:v1 = p_phi %7, %2
      %10:s2 = p_mask_phi -1L, %8
    p_else
      %11:s2 = v_cmp_lt_u32 35, %1
    p_end_if
    %12:v1 = p_phi %9, 7
    %13:s2 = p_mask_phi %10, %11
    %14:v1 = v_not_b32 %12
    %99:v1 = v_cndmask_b32 %12, %14, %13)",
                 [](uint32_t lane, uint32_t) {
                   const uint32_t value = lane < 10 ? lane + 100 : lane < 30 ? 3 : 7;
                   return lane < 10 || lane == 15 || lane > 35 ? ~value : value;
                 });
}

TEST(ExecMasks, LanesBreakAndContinueAtDifferentTimes) {
  expect_results(R"(
    p_loop
      %5:v1 = p_phi 0, %7, %7
      %6:v1 = p_phi 0, %6, %12
      %7:v1 = v_add_nc_u32 1, %5
      %8:v1 = v_xor_b32 %1, %7
      %9:v1 = v_and_b32 3, %8
      %10:s2 = v_cmp_eq_u32 0, %9
      p_if %10
        p_continue
      p_else
      p_end_if
      %11:s2 = v_cmp_gt_u32 %7, %1
      p_if %11
        %13:v1 = v_add_nc_u32 1000, %6
        p_break
      p_else
      p_end_if
      %12:v1 = v_add_nc_u32 %6, %7
    p_end_loop
    %99:v1 = p_phi %13)",
                 [](uint32_t lane, uint32_t) {
                   for (uint32_t i = 1, sum = 0;; ++i) {
                     if ((i ^ lane) % 4 == 0) continue;
                     if (i > lane) return sum + 1000;
                     sum += i;
                   }
                 });
}

TEST(ExecMasks, LoopPhisThatSwapAreCopiedInParallel) {
  expect_results(R"(
    p_loop
      %5:v1 = p_phi %1, %6
      %6:v1 = p_phi %4, %5
      %7:s1 = p_phi 0, %8
      %8:s1 = s_add_u32 %7, 1
      %9:s2 = v_cmp_eq_u32 %7, %1
      p_if %9
        p_break
      p_else
      p_end_if
    p_end_loop
    %10:v1 = p_phi %5
    %11:v1 = p_phi %7
    %99:v1 = v_lshl_or_b32 %10, 8, %11)",
                 [](uint32_t lane, uint32_t) { return (lane % 2 == 0 ? lane : 4 * lane) << 8 | lane; });
}

TEST(ExecMasks, AShuffleReachesBothHalvesOfTheWave) {
  for (const uint32_t step : {1, 7})
    expect_results(fmt::format(R"(
      %5:v1 = v_mul_u32_u24 {}, %1
      %6:v1 = v_and_b32 39, %5
      %99:v1 = p_shuffle %4, %6)",
                               step),
                   [&](uint32_t lane, uint32_t) { return 4 * (lane * step & 39); });
}

TEST(SpecialRegisters, ABooleanLeavesSccOnlyIfItMustOutliveIt) {
  EXPECT_TEXT(after("special-registers", R"(
    compute graph
    b0:
      %1:s1@s0 = p_start
      %2:s1@scc = s_cmp_eq_u32 %1, 0
      %3:s1@scc = s_cmp_eq_u32 %1, 1
      %4:s1 = s_cselect_b32 5, 6, %3
      %5:s1 = s_cselect_b32 7, 8, %2)"),
              R"(
    compute 1 1 1 graph
    b0:
      %1:s1@s0 = p_start
      scc = s_cmp_eq_u32 %1, 0
      %2:s1 = s_cselect_b32 1, 0, scc
      scc = s_cmp_eq_u32 %1, 1
      %4:s1 = s_cselect_b32 5, 6, scc
      scc = s_cmp_lg_u32 %2, 0
      %5:s1 = s_cselect_b32 7, 8, scc)");
}

TEST(SpecialRegisters, M0IsSetOnce) {
  EXPECT_TEXT(after("special-registers", R"(
    fragment graph
    b0:
      %1:s1@s0 = p_start
    b1: linear=0 logical=0
      %2:v1 = v_interp_mov_f32 %1
      %3:v1 = v_interp_mov_f32 %1 channel=1)"),
              R"(
    fragment graph
    b0:
      %1:s1@s0 = p_start
      m0 = p_copy %1
    b1: linear=0 logical=0
      %2:v1 = v_interp_mov_f32 m0
      %3:v1 = v_interp_mov_f32 m0 channel=1)");
}

TEST(DeadScalars, AMaskThatIsRestoredForNothingIsNotSaved) {
  EXPECT_TEXT(after("dead-scalars", R"(
    compute hardware
    b0:
      s[0:1] = s_mov_b64 exec
      exec = v_cmpx_eq_u32 0, v0
      s[2:3] = s_mov_b64 exec
      exec = v_cmpx_eq_u32 0, v1
      v2 = v_mov_b32 0
      exec = s_mov_b64 s[2:3]
      exec = s_mov_b64 s[0:1]
      v3 = v_mov_b32 0
      exec = s_mov_b64 -1L
      s_endpgm)"),
              R"(
    compute 1 1 1 hardware
    b0:
      s[0:1] = s_mov_b64 exec
      exec = v_cmpx_eq_u32 0, v0
      exec = v_cmpx_eq_u32 0, v1
      v2 = v_mov_b32 0
      exec = s_mov_b64 s[0:1]
      v3 = v_mov_b32 0
      s_endpgm)");
}

TEST(DeadScalars, KeepsWhatTheNextIterationOrABranchReads) {
  EXPECT_UNCHANGED("dead-scalars", R"(
    compute hardware
    b0:
    b1: linear=0,1 loops=1
      v0 = v_mov_b32 s0
      s0 = s_mov_b32 s1
      s2, scc = s_and_b32 s3, 1
      s_cbranch_scc1 scc to=1
    b2: linear=1
      s_endpgm)");
}

TEST(ThreadJumps, ABranchOverAJumpIsInvertedAndAJumpToAJumpGoesStraightThere) {
  EXPECT_TEXT(after("thread-jumps", R"(
    compute hardware
    b0:
      s_cbranch_scc0 scc to=2
    b1: linear=0
      s_branch to=5
    b2: linear=0
      s_cbranch_execz to=4
    b3: linear=2
      v0 = v_mov_b32 0
    b4: linear=2,3
      s_branch to=6
    b5: linear=1
      v0 = v_mov_b32 1
      s_branch to=6
    b6: linear=4,5
      s_endpgm)"),
              R"(
    compute 1 1 1 hardware
    b0:
      s_cbranch_scc1 scc to=5
    b1: linear=0
    b2: linear=1
      s_cbranch_execz to=6
    b3: linear=2
      v0 = v_mov_b32 0
    b4: linear=3
      s_branch to=6
    b5: linear=0
      v0 = v_mov_b32 1
    b6: linear=2,4,5
      s_endpgm)");
}

TEST(Assembly, JumpsBeyondSixteenBitsGoThroughThePc) {
  std::string body = "p_loop\n%5:s1 = p_phi 0, %6\n%100:v1 = p_phi %1, %11100\n%7:s1@scc = s_cmp_eq_u32 %5, 2\n";
  body += "p_if %7\np_break\np_else\np_end_if\n%6:s1 = s_add_u32 %5, 1\n";
  for (unsigned i = 100; i < 11100; ++i) body += fmt::format("%{}:v1 = v_add3_u32 %{}, 1000, 1\n", i + 1, i);
  const Binary binary = compile(kernel(body + "p_end_loop\n%99:v1 = p_phi %100"));
  EXPECT_GT(binary.code.size(), 1U << 15);
  EXPECT_EQ(execute(binary)[5], 5 + 2 * 11000 * 1001U);
}

}  // namespace
}  // namespace fossilstat::builtin::backend
