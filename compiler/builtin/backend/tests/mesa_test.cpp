// The back end's three optimisations from Mesa: where each fires, and each reason for it not to.
#include <fmt/core.h>

#include "compiler/builtin/backend/tests/support.h"
#include "compiler/builtin/mir/text.h"

namespace fossilstat::builtin::backend {
namespace {

constexpr std::string_view one_branch = R"(
  %5:s2 = v_cmp_gt_u32 7, %1
  p_if %5
    buffer_store_dword %3, %4, 0, %4 offen storage=global
  p_else
  p_end_if
  %99:v1 = v_add_nc_u32 1, %1)";

TEST(ConstantExec, RestoresWithAllOnesAndSavesNothing) {
  EXPECT_TEXT(assembly(kernel(one_branch), {.disabled = {"fuse-if-cmp"}}), R"(
      v_lshlrev_b32_e32 v1, 2, v0
      v_cmp_gt_u32_e32 vcc, 7, v0
      s_mov_b64 exec, vcc
      s_cbranch_execz BB1
      buffer_store_dword v1, v1, s[4:7], 0 offen
    BB1:
      s_mov_b64 exec, -1
      v_add_nc_u32_e32 v0, 1, v0
      buffer_store_dword v0, v1, s[4:7], 0 offen
      s_endpgm)");
  EXPECT_TEXT(assembly(kernel(one_branch), {.disabled = {"fuse-if-cmp", "constant-exec"}}), R"(
      v_cmp_gt_u32_e32 vcc, 7, v0
      v_lshlrev_b32_e32 v1, 2, v0
      s_and_saveexec_b64 s[0:1], vcc
      s_cbranch_execz BB1
      buffer_store_dword v1, v1, s[4:7], 0 offen
    BB1:
      s_mov_b64 exec, s[0:1]
      v_add_nc_u32_e32 v0, 1, v0
      buffer_store_dword v0, v1, s[4:7], 0 offen
      s_endpgm)");
}

TEST(ConstantExec, TradesSgprsForCopies) {
  const Binary on = compile(kernel(one_branch), {.disabled = {"fuse-if-cmp"}});
  const Binary off = compile(kernel(one_branch), {.disabled = {"fuse-if-cmp", "constant-exec"}});
  EXPECT_GT(statistic(on, "Copies"), statistic(off, "Copies"));
  const std::string_view busy_arm = R"(
    %5:s2 = v_cmp_gt_u32 7, %1
    p_if %5
      %6:s8 = s_buffer_load_dwordx8 %3, _
      %7:s1 = p_extract_vector %6, 7
      %8:v1 = p_copy %7
    p_else
    p_end_if
    %99:v1 = p_phi %8, 0)";
  EXPECT_EQ(statistic(compile(kernel(busy_arm)), "Pre-Sched SGPRs") + 2,
            statistic(compile(kernel(busy_arm), {.disabled = {"constant-exec"}}), "Pre-Sched SGPRs"));
}

TEST(ConstantExec, ReachesThroughUniformControlFlowButNotIntoADivergentArm) {
  EXPECT_TEXT(after("constant-exec", R"(
    compute 8 8 2
    %1:s2@s[0:1], %2:s1@s2 = p_start
    p_loop
      p_if %2
        p_break
      p_else
        p_if %1
          p_if %1
          p_else
          p_end_if
        p_else
        p_end_if
      p_end_if
    p_end_loop)"),
              R"(
    compute 8 8 2
    %1:s2@s[0:1], %2:s1@s2 = p_start
    p_loop full_exec
      p_if %2 full_exec
        p_break
      p_else
        p_if %1 full_exec
          p_if %1
          p_else
          p_end_if
        p_else
        p_end_if
      p_end_if
    p_end_loop)");
}

TEST(ConstantExec, LeavesAPartialWave) { EXPECT_UNCHANGED("constant-exec", kernel(one_branch, 96)); }

TEST(ConstantExec, LeavesStagesWhoseWavesMayLackLanesOrDiscardThem) {
  for (const char* stage : {"vertex", "fragment"})
    EXPECT_UNCHANGED("constant-exec", fmt::format("{}\n%1:s2@s[0:1] = p_start\np_if %1\np_else\np_end_if", stage));
}

TEST(ConstantExec, LeavesTheInsideOfALoopThatLanesLeaveOrContinueOneByOne) {
  for (const char* jump : {"p_break", "p_continue"}) {
    const std::string result = after("constant-exec", fmt::format(R"(
      compute 64 1 1
      %1:s2@s[0:1] = p_start
      p_loop
        p_if %1
        p_else
        p_end_if
        p_if %1
          {}
        p_else
        p_end_if
      p_end_loop)",
                                                                  jump));
    EXPECT_CONTAINS(result, "p_loop full_exec");
    EXPECT_LACKS(result, "p_if %1 full_exec");
  }
}

TEST(ConstantExec, WouldReviveDeadLanesInAPartialWave) {
  const Binary for_full_wave = compile(kernel(one_branch));
  EXPECT_CONTAINS(error_of([&] { execute(for_full_wave, 41); }), "undefined");
  expect_results(one_branch, [](uint32_t lane, uint32_t) { return lane + 1; });
}

TEST(FuseIfCmp, MovesTheComparisonToItsIf) {
  EXPECT_TEXT(after("fuse-if-cmp", R"(
    %1:v1@v0 = p_start
    %2:s2 = v_cmp_gt_u32 7, %1
    %3:v1 = v_not_b32 %1
    p_if %2
    p_else
    p_end_if)"),
              R"(
    compute 1 1 1
    %1:v1@v0 = p_start
    %3:v1 = v_not_b32 %1
    %2:s2 = v_cmp_gt_u32 7, %1
    p_if %2 fused
    p_else
    p_end_if)");
}

TEST(FuseIfCmp, ADivergentIfWritesExecItself) {
  EXPECT_TEXT(assembly(kernel(one_branch)), R"(
      v_lshlrev_b32_e32 v1, 2, v0
      v_cmpx_gt_u32_e32 7, v0
      s_cbranch_execz BB1
      buffer_store_dword v1, v1, s[4:7], 0 offen
    BB1:
      s_mov_b64 exec, -1
      v_add_nc_u32_e32 v0, 1, v0
      buffer_store_dword v0, v1, s[4:7], 0 offen
      s_endpgm)");
}

TEST(FuseIfCmp, AUniformIfKeepsItsConditionInSccThoughSomethingClobberedIt) {
  const std::string_view body = R"(
    %5:s1@scc = s_cmp_lt_u32 %2, 7
    %6:s1 = s_add_u32 %2, 1
    p_if %5
      %7:v1 = v_add_nc_u32 %6, %1
    p_else
    p_end_if
    %99:v1 = p_phi %7, %1)";
  EXPECT_LACKS(assembly(kernel(body)), "s_cselect");
  EXPECT_CONTAINS(assembly(kernel(body), {.disabled = {"fuse-if-cmp"}}), "s_cselect");
  expect_results(body, [](uint32_t lane, uint32_t) { return lane + 4; });
}

TEST(FuseIfCmp, ABreakKeepsTheLanesWhereTheComparisonIsFalseNanIncluded) {
  // Odd lanes compare with NaN, and so leave only by the second break.
  const std::string_view body = R"(
    %5:v1 = v_bfe_i32 %1, 0, 1
    p_loop
      %6:s1 = p_phi 0, %8
      %7:s2 = v_cmp_lt_f32 %5, 1.0
      p_if %7
        p_break
      p_else
      p_end_if
      %8:s1 = s_add_u32 %6, 1
      %9:s1@scc = s_cmp_eq_u32 %8, 5
      p_if %9
        p_break
      p_else
      p_end_if
    p_end_loop
    %99:v1 = p_phi %6, %8)";
  EXPECT_CONTAINS(assembly(kernel(body)), "v_cmpx_ngt_f32_e32 1.0, v0");
  expect_results(body, [](uint32_t lane, uint32_t) { return lane % 2 * 5; });
}

TEST(FuseIfCmp, LeavesABooleanWithAnotherUser) {
  EXPECT_UNCHANGED("fuse-if-cmp", R"(
    %1:v1@v0 = p_start
    %2:s2 = v_cmp_gt_u32 7, %1
    p_if %2
    p_else
    p_end_if
    %3:v1 = v_cndmask_b32 0, 1, %2)");
}

TEST(FuseIfCmp, LeavesAComparisonOutsideTheLoop) {
  EXPECT_UNCHANGED("fuse-if-cmp", R"(
    %1:v1@v0 = p_start
    %2:s2 = v_cmp_gt_u32 7, %1
    p_loop
      p_if %2
        p_break
      p_else
      p_end_if
    p_end_loop)");
}

TEST(FuseIfCmp, LeavesAConditionThatIsNoComparison) {
  EXPECT_UNCHANGED("fuse-if-cmp", R"(
    %1:s2@s[0:1] = p_start
    %2:s2 = s_not_b64 %1
    p_if %2
    p_else
    p_end_if)");
}

TEST(FuseIfCmp, LeavesAnSdwaComparison) {
  EXPECT_UNCHANGED("fuse-if-cmp", R"(
    %1:v1@v0 = p_start
    %2:s2 = v_cmp_gt_u32 7, %1 encoding=sdwa select1=byte1
    p_if %2
    p_else
    p_end_if)");
}

std::string jump_over(std::string_view instructions, unsigned times = 1) {
  std::string arm;
  for (unsigned i = 0; i < times; ++i) arm += fmt::format("{}\n", instructions);
  return fmt::format("fragment hardware\nb0:\ns_cbranch_execz to=2\nb1: linear=0\n{}b2: linear=0,1\ns_endpgm", arm);
}

bool keeps_jump(const std::string& text) { return after("branch-removal", text).find("execz") != std::string::npos; }

TEST(BranchRemoval, RunsThroughAShortArm) {
  EXPECT_TEXT(after("branch-removal", jump_over("s0 = s_not_b32 s1\nv0 = v_mov_b32 s0")), R"(
    fragment hardware
    b0:
    b1: linear=0
      s0 = s_not_b32 s1
      v0 = v_mov_b32 s0
    b2: linear=1
      s_endpgm)");
}

TEST(BranchRemoval, CountsAScalarInstructionTwiceUpToSixteen) {
  EXPECT_FALSE(keeps_jump(jump_over("v0 = v_not_b32 v0", 16)));
  EXPECT_TRUE(keeps_jump(jump_over("v0 = v_not_b32 v0", 17)));
  EXPECT_FALSE(keeps_jump(jump_over("s0 = s_not_b32 s0", 8)));
  EXPECT_TRUE(keeps_jump(jump_over("s0 = s_not_b32 s0", 9)));
}

TEST(BranchRemoval, KeepsTheJumpOverWhatActsOrCostsWithNoLanes) {
  for (const char* instruction : {
           "exp v0, _, _, _ mask=1",
           "v0 = buffer_load_dword s[0:3], _, 0",
           "buffer_store_dword s[0:3], _, 0, v0 storage=global",
           "s0 = s_load_dword s[0:1], _",
           "v0 = ds_read_b32 v0",
           "s_barrier",
           "s_sendmsg m0 offset=9",
           "s0 = v_readfirstlane_b32 v0",
           "s0 = v_readlane_b32 v0, 1",
           "v0 = v_writelane_b32 s0, 1, v0",
       })
    EXPECT_TRUE(keeps_jump(jump_over(instruction))) << instruction;
}

std::string jump_over_jump(std::string_view jump, std::string_view property) {
  return fmt::format(R"(
    compute hardware
    b0:
      s_cbranch_execz to=3
    b1: linear=0 {}
      {} to=4
    b2: linear=1
      v0 = v_not_b32 v0
    b3: linear=0,2
      v0 = buffer_load_dword s[0:3], _, 0
    b4: linear=1,3
      s_endpgm)",
                     property, jump);
}

TEST(BranchRemoval, AllowsAnSccJumpOnlyForABreakOrContinue) {
  EXPECT_FALSE(keeps_jump(jump_over_jump("s_cbranch_scc1 scc", "leaves_iteration")));
  EXPECT_TRUE(keeps_jump(jump_over_jump("s_cbranch_scc1 scc", "")));
  EXPECT_TRUE(keeps_jump(jump_over_jump("s_branch", "leaves_iteration")));
}

TEST(BranchRemoval, AllowsTheDiscardExit) {
  EXPECT_FALSE(keeps_jump(R"(
    fragment hardware
    b0:
      s_cbranch_execz to=2
    b1: linear=0
      s[0:1], scc = s_andn2_b64 s[0:1], exec
      s_cbranch_scc0 scc to=3
    b2: linear=0,1
      exp v0, _, _, _ mask=1 done valid_mask
      s_endpgm
    b3: linear=1
      exec = s_mov_b64 0L
      exp _, _, _, _ target=9 done valid_mask
      s_endpgm)"));
}

TEST(BranchRemoval, LeavesOtherKindsOfJump) {
  std::string text = jump_over("v0 = v_not_b32 v0");
  text.replace(text.find("execz"), 5, "scc0 scc");
  EXPECT_UNCHANGED("branch-removal", text);
}

// The loop ends when it finds a lane, and no lane enters it.
TEST(BranchRemoval, KeepsTheJumpOverALoopThatWouldHangWithNoLanes) {
  const std::string text = R"(
    compute hardware
    b0:
      exec = v_cmpx_gt_u32 0, v0
      s_cbranch_execz to=2
    b1: linear=0,1 loops=1 leaves_iteration
      vcc = v_cmp_eq_u32 v0, v0
      vcc, scc = s_and_b64 vcc, exec
      s_cbranch_scc0 scc to=1
    b2: linear=0,1
      s_endpgm)";
  mir::Program program = run_passes(text, "branch-removal", "branch-removal");
  EXPECT_EQ(error_of([&] { execute(assemble(program)); }), "no error");

  ASSERT_EQ(program.blocks[0].instructions.back()->op, isa::Op::s_cbranch_execz);
  program.blocks[0].instructions.pop_back();
  EXPECT_CONTAINS(error_of([&] { execute(assemble(program)); }), "still running");
}

TEST(BranchRemoval, OffKeepsEveryJump) {
  const std::string_view body = R"(
    %5:s2 = v_cmp_gt_u32 7, %1
    p_if %5
      %6:v1 = v_not_b32 %1
    p_else
    p_end_if
    %99:v1 = p_phi %6, %1)";
  EXPECT_EQ(statistic(compile(kernel(body)), "Branches"), 0U);
  EXPECT_EQ(statistic(compile(kernel(body), {.disabled = {"branch-removal"}}), "Branches"), 1U);
  expect_results(body, [](uint32_t lane, uint32_t) { return lane < 7 ? ~lane : lane; });
}

}  // namespace
}  // namespace fossilstat::builtin::backend
