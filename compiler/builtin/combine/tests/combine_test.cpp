#include "compiler/builtin/combine/combine.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/builtin/mir/text.h"
#include "compiler/builtin/mir/validate.h"

namespace fossilstat::builtin::combine {
namespace {

// %1 to %3 are VGPRs and %4 to %6 SGPRs. What nothing reads counts as a result.
mir::Program with_arguments(std::string_view text) {
  mir::Program program =
      mir::parse_program(fmt::format("%1:v1@v0, %2:v1@v1, %3:v1@v2, %4:s1@s2, %5:s1@s3, %6:s1@s4 = p_start\n{}", text));
  mir::validate(program);
  return program;
}

struct Setting {
  std::string_view disabled;
  FloatMode mode;
};

std::string combined(std::string_view text, const Setting& setting) {
  mir::Program program = with_arguments(text);
  program.info.float_mode = setting.mode;
  for (const Pass& pass : passes()) {
    if (pass.name != setting.disabled) pass.run(program);
    mir::validate(program);
  }
  return mir::to_text(program);
}

#define EXPECT_COMBINED(before, after, ...) \
  EXPECT_EQ(combined(before, Setting{__VA_ARGS__}), mir::to_text(with_arguments(after)))
#define EXPECT_KEPT(text, ...) EXPECT_COMBINED(text, text, __VA_ARGS__)

TEST(InputModifiers, NegationAndAbsoluteValueCompose) {
  EXPECT_COMBINED(R"(
    %7:v1 = v_mul_f32 1.0, %1 abs=2
    %8:v1 = v_mul_f32 -1.0, %7
    %9:v1 = v_mul_f32 -1.0, %2
    %10:v1 = v_mul_f32 1.0, %9 abs=2
    %11:v1 = v_max_f32 %8, %10)",
                  "%11:v1 = v_max_f32 %1, %2 neg=1 abs=3");
}

TEST(InputModifiers, NeedAFloatSourceOfTheSameWidth) {
  EXPECT_KEPT("%7:v1 = v_mul_f32 -1.0, %1\n%8:v1 = v_xor_b32 %7, %2");
  EXPECT_KEPT("%7:v1 = v_mul_f16 0xbc00, %1\n%8:s2 = v_cmp_eq_u32 %2, %3\n%9:v1 = v_cndmask_b32 %7, %2, %8");
}

TEST(InputModifiers, LeaveAnExactMultiplicationByOne) {
  EXPECT_KEPT("%7:v1 = v_mul_f32 %1, 1.0 precise\n%8:v1 = v_max_f32 %7, %2");
}

TEST(SettleSigns, PrefersTheShortEncodings) {
  EXPECT_COMBINED("%7:v1 = v_add_f32 %1, %2 neg=2", "%7:v1 = v_sub_f32 %1, %2");
  EXPECT_COMBINED("%7:v1 = v_add_f32 %1, %2 neg=1", "%7:v1 = v_subrev_f32 %1, %2");
  EXPECT_COMBINED("%7:v1 = v_fma_f32 %1, %2, %3 neg=3", "%7:v1 = v_fma_f32 %1, %2, %3");
  EXPECT_COMBINED("%7:v1 = v_fma_f32 %1, 3.0, %3 neg=1", "%7:v1 = v_fma_f32 %1, -3.0, %3");
  EXPECT_KEPT("%7:v1 = v_add_f32 %1, %2 neg=3");
}

TEST(OutputModifiers, ScalingThenClampFold) {
  EXPECT_COMBINED(R"(
    %7:v1 = v_add_f32 %1, %2
    %8:v1 = v_mul_f32 %7, 0.5
    %9:v1 = v_mul_f32 1.0, %8 clamp)",
                  "%9:v1 = v_add_f32 %1, %2 omod=div2 clamp");
  EXPECT_COMBINED("%7:v1 = v_rcp_f32 %1\n%8:v1 = v_mul_f32 %7, 2.0", "%8:v1 = v_rcp_f32 %1 omod=mul2");
  EXPECT_COMBINED("%7:v1 = v_mul_f32 %1, %2\n%8:v1 = v_mul_f32 %7, -4.0", "%8:v1 = v_mul_f32 %1, %2 neg=1 omod=mul4");
}

TEST(OutputModifiers, ScalingCannotFollowAClampOrAScaling) {
  EXPECT_KEPT("%7:v1 = v_add_f32 %1, %2 clamp\n%8:v1 = v_mul_f32 %7, 2.0");
  EXPECT_KEPT("%7:v1 = v_add_f32 %1, %2 omod=mul4\n%8:v1 = v_mul_f32 %7, 2.0");
}

TEST(OutputModifiers, NeedTheOnlyUse) {
  EXPECT_KEPT("%7:v1 = v_add_f32 %1, %2\n%8:v1 = v_mul_f32 %7, 2.0\n%9:v1 = v_rcp_f32 %7");
}

TEST(OutputModifiers, ScalingNeedsFlushedDenormalsAndUnsignedZeros) {
  constexpr std::string_view scaled = "%7:v1 = v_add_f32 %1, %2\n%8:v1 = v_mul_f32 %7, 2.0";
  EXPECT_KEPT(scaled, .mode = {.keep_denormals_32 = true});
  EXPECT_KEPT(scaled, .mode = {.preserve_special_32 = true});
  EXPECT_KEPT("%7:v1 = v_add_f32 %1, %2\n%8:v1 = v_mul_f32 %7, 2.0 precise");
  EXPECT_KEPT("%7:v1 = v_add_f16 %1, %2\n%8:v1 = v_mul_f16 %7, 0x4000");
  EXPECT_COMBINED("%7:v1 = v_add_f32 %1, %2\n%8:v1 = v_mul_f32 1.0, %7 clamp", "%8:v1 = v_add_f32 %1, %2 clamp",
                  .mode = {.keep_denormals_32 = true});
}

TEST(OutputModifiers, NeedAFloatResult) { EXPECT_KEPT("%7:v1 = v_add_nc_u32 %1, %2\n%8:v1 = v_mul_f32 1.0, %7 clamp"); }

TEST(OutputModifiers, NegationNeedsAProducerThatCanTakeIt) {
  EXPECT_KEPT("%7:v1 = v_sqrt_f32 %1\n%8:v1 = v_mul_f32 %7, -2.0");
  EXPECT_KEPT("%7:v1 = v_add_f32 %1, %2 precise\n%8:v1 = v_mul_f32 -1.0, %7");
}

TEST(OutputModifiers, ConversionFoldsUnlessPrecise) {
  EXPECT_COMBINED("%7:v1 = v_fma_f32 %1, %2, %3\n%8:v1 = v_cvt_f16_f32 %7", "%8:v1 = v_fma_mixlo_f16 %1, %2, %3");
  EXPECT_COMBINED("%7:v1 = v_mul_f32 %1, %2\n%8:v1 = v_cvt_f16_f32 %7", "%8:v1 = v_fma_mixlo_f16 %1, %2, 0 neg=4");
  EXPECT_KEPT("%7:v1 = v_mul_f32 %1, %2 precise\n%8:v1 = v_cvt_f16_f32 %7");
}

TEST(OutputModifiers, InsertFoldsWhereSdwaIsLegal) {
  EXPECT_COMBINED("%7:v1 = v_cvt_u32_f32 %1\n%8:v1 = v_lshlrev_b32 24, %7",
                  "%8:v1 = v_cvt_u32_f32 %1 encoding=sdwa dst_select=byte3");
  EXPECT_KEPT("%7:v1 = v_xor_b32 1000, %1\n%8:v1 = v_lshlrev_b32 24, %7");
  EXPECT_KEPT("%7:v1 = v_cvt_u32_f32 %1\n%8:v1 = v_lshlrev_b32 8, %7");
}

constexpr std::string_view no_copy_prop = "omod-copy-prop";

TEST(OmodCopyProp, ReadsThroughACopy) {
  for (const std::string_view modifier :
       {"v_mul_f32 {}, 2.0", "v_mul_f32 1.0, {} clamp", "v_cvt_f16_f32 {}", "v_lshlrev_b32 16, {}"}) {
    const std::string before = "%7:v1 = p_copy %4\n%8:v1 = " + fmt::format(fmt::runtime(modifier), "%7");
    EXPECT_COMBINED(before, "%8:v1 = " + fmt::format(fmt::runtime(modifier), "%4"));
    EXPECT_KEPT(before, no_copy_prop);
  }
}

TEST(OmodCopyProp, ReadsThroughANegationInsteadOfFoldingIntoIt) {
  constexpr std::string_view before = "%7:v1 = v_mul_f32 -1.0, %1\n%8:v1 = v_mul_f32 %7, 2.0";
  EXPECT_COMBINED(before, "%8:v1 = v_mul_f32 %1, -2.0");
  EXPECT_COMBINED(before, "%8:v1 = v_mul_f32 -1.0, %1 omod=mul2", no_copy_prop);
}

TEST(OmodCopyProp, FreesAnAbsoluteValueWithOtherUses) {
  constexpr std::string_view before = R"(
    %7:v1 = v_mul_f32 1.0, %1 abs=2
    %8:v1 = v_mul_f32 1.0, %7 clamp
    %9:v1 = v_mul_f32 %7, 0.5)";
  EXPECT_COMBINED(before, "%8:v1 = v_mul_f32 1.0, %1 abs=2 clamp\n%9:v1 = v_mul_f32 %1, 0.5 abs=1");
  EXPECT_KEPT(before, no_copy_prop);
}

TEST(OmodCopyProp, LeavesASourceThatComputesSomething) {
  EXPECT_KEPT("%7:v1 = v_mul_f32 -1.0, %1 clamp\n%8:v1 = v_mul_f32 %7, 2.0");
  EXPECT_KEPT("%7:v1 = v_mul_f32 -1.0, %1 omod=mul2\n%8:v1 = v_mul_f32 %7, 2.0");
}

TEST(OmodCopyProp, GivesAnInsertNoFloatModifier) {
  EXPECT_KEPT("%7:v1 = v_mul_f32 -1.0, %1\n%8:v1 = v_lshlrev_b32 16, %7\n%9:v1 = v_lshlrev_b32 24, %7");
}

TEST(OmodCopyProp, KeepsToTwoScalarInputs) {
  EXPECT_COMBINED("%7:v1 = p_copy %6\n%8:v1 = v_fma_f32 %4, %5, %7\n%9:v1 = v_mul_f32 1.0, %8 clamp",
                  "%7:v1 = p_copy %6\n%9:v1 = v_fma_f32 %4, %5, %7 clamp");
}

TEST(OmodCopyProp, OffLeavesOtherUsersPropagating) {
  EXPECT_COMBINED("%7:v1 = v_mul_f32 -1.0, %1\n%8:v1 = v_rcp_f32 %7", "%8:v1 = v_rcp_f32 %1 neg=1", no_copy_prop);
}

TEST(FoldExtracts, BecomeSelects) {
  EXPECT_COMBINED("%7:v1 = v_bfe_u32 %1, 8, 8\n%8:v1 = v_lshrrev_b32 16, %2\n%9:v1 = v_min_u32 %7, %8",
                  "%9:v1 = v_min_u32 %1, %2 encoding=sdwa select0=byte1 select1=word1");
  EXPECT_COMBINED("%7:v1 = v_ashrrev_i32 24, %1\n%8:v1 = v_cvt_f32_i32 %7",
                  "%8:v1 = v_cvt_f32_i32 %1 encoding=sdwa select0=byte3 sign_extend=1");
  EXPECT_COMBINED("%7:v1 = v_bfe_u32 %1, 16, 8\n%8:v1 = v_cvt_f32_u32 %7", "%8:v1 = v_cvt_f32_ubyte2 %1");
  EXPECT_COMBINED("%7:v1 = v_lshrrev_b32 16, %1\n%8:v1 = v_fma_f16 %2, %3, %7",
                  "%8:v1 = v_fma_f16 %2, %3, %1 op_sel=4");
}

TEST(FoldExtracts, NeedAWholeByteOrWord) {
  EXPECT_KEPT("%7:v1 = v_bfe_u32 %1, 4, 8\n%8:v1 = v_min_u32 %7, %2");
  EXPECT_KEPT("%7:v1 = v_bfe_u32 %1, 8, 16\n%8:v1 = v_min_u32 %7, %2");
  EXPECT_KEPT("%7:v1 = v_lshrrev_b32 8, %1\n%8:v1 = v_min_u32 %7, %2");
}

TEST(FoldExtracts, NeedAUserWithAnSdwaForm) {
  EXPECT_KEPT("%7:v1 = v_and_b32 255, %1\n%8:v1 = v_min_u32 %7, 100");
  EXPECT_KEPT("%7:v1 = v_and_b32 255, %1\n%8:v1 = v_mul_hi_u32 %7, %2");
  EXPECT_KEPT("%7:v1 = v_and_b32 255, %1\n%8:v1 = v_fmac_f32 %7, %2, %3");
}

TEST(FoldExtracts, CannotSignExtendAFloatSource) {
  EXPECT_KEPT("%7:v1 = v_bfe_i32 %1, 0, 8\n%8:v1 = v_max_f32 %7, %2");
}

TEST(FoldExtracts, NeedEveryUser) {
  EXPECT_KEPT("%7:v1 = v_and_b32 255, %1\n%8:v1 = v_min_u32 %7, %2\n%9:v1 = v_mul_hi_u32 %7, %2");
}

std::string users_of(std::string_view source, unsigned count, std::string_view modifiers = "") {
  std::string text;
  for (unsigned i = 0; i < count; ++i)
    text += fmt::format("%{}:v1 = v_min_u32 {}, {} {}\n", 8 + i, source, i, modifiers);
  return text;
}

constexpr std::string_view first_byte = "encoding=sdwa select0=byte0";

TEST(ExtractUseLimit, FourUsesFold) {
  EXPECT_COMBINED("%7:v1 = v_and_b32 255, %1\n" + users_of("%7", 4), users_of("%1", 4, first_byte));
}

TEST(ExtractUseLimit, FiveDoNotEvenInPart) {
  EXPECT_COMBINED("%7:v1 = v_and_b32 255, %1\n" + users_of("%7", 5),
                  "%7:v1 = v_and_b32 255, %1 precise\n" + users_of("%7", 5));
}

TEST(ExtractUseLimit, OffMeansNoLimit) {
  EXPECT_COMBINED("%7:v1 = v_and_b32 255, %1\n" + users_of("%7", 9), users_of("%1", 9, first_byte),
                  "extract-use-limit");
}

TEST(ExtractUseLimit, LeavesOtherInstructionsUnmarked) {
  EXPECT_KEPT("%7:v1 = v_and_b32 127, %1\n" + users_of("%7", 5));
}

TEST(Fuse, ContractsWithModifiers) {
  EXPECT_COMBINED("%7:v1 = v_mul_f32 %1, %2 neg=2\n%8:v1 = v_add_f32 %3, %7 neg=2 abs=2",
                  "%8:v1 = v_fma_f32 %1, %2, %3 neg=1 abs=3");
}

TEST(Fuse, DoesNotContractWhatIsPreciseOrClamped) {
  EXPECT_KEPT("%7:v1 = v_mul_f32 %1, %2 precise\n%8:v1 = v_add_f32 %3, %7");
  EXPECT_KEPT("%7:v1 = v_mul_f32 %1, %2\n%8:v1 = v_add_f32 %3, %7 precise");
  EXPECT_KEPT("%7:v1 = v_mul_f32 %1, %2 clamp\n%8:v1 = v_add_f32 %3, %7");
}

TEST(Fuse, KeepsToTwoScalarInputs) { EXPECT_KEPT("%7:v1 = v_mul_f32 %4, %5\n%8:v1 = v_add_f32 %6, %7"); }

TEST(Fuse, TakesASharedProductOnlyIfAllItsUsersDo) {
  const std::string butterfly = "%7:v1 = v_mul_f32 %1, %2\n%8:v1 = v_add_f32 %3, %7\n";
  EXPECT_COMBINED(butterfly + "%9:v1 = v_add_f32 %3, %7 neg=2",
                  "%8:v1 = v_fma_f32 %1, %2, %3\n%9:v1 = v_fma_f32 %1, %2, %3 neg=1");
  EXPECT_KEPT(butterfly + "%9:v1 = v_rcp_f32 %7");
}

TEST(Fuse, StaysOutOfLoops) {
  EXPECT_KEPT("%7:v1 = v_mul_f32 %1, %2\np_loop\n%8:v1 = v_add_f32 %3, %7\np_break\np_end_loop");
}

TEST(Fuse, Integers) {
  EXPECT_COMBINED("%7:v1 = v_lshlrev_b32 2, %1\n%8:v1 = v_add_nc_u32 %7, %4", "%8:v1 = v_lshl_add_u32 %1, 2, %4");
  EXPECT_COMBINED("%7:v1 = v_add_nc_u32 %1, %2\n%8:v1 = v_lshlrev_b32 2, %7", "%8:v1 = v_add_lshl_u32 %1, %2, 2");
  EXPECT_KEPT("%7:v1 = v_add_nc_u32 %1, %2\n%8:v1 = v_lshlrev_b32 %7, %3");
  EXPECT_COMBINED("%7:v1 = v_not_b32 %1\n%8:v1 = v_and_b32 %2, %7", "%8:v1 = v_bfi_b32 %1, 0, %2");
  EXPECT_COMBINED("%7:s1 = s_lshl_b32 %4, 3\n%8:s1 = s_add_i32 %5, %7", "%8:s1 = s_lshl3_add_u32 %4, %5");
  EXPECT_KEPT("%7:s1 = s_lshl_b32 %4, 5\n%8:s1 = s_add_i32 %5, %7");
  EXPECT_KEPT("%7:s1 = s_lshl_b32 %4, 3\n%8:s1, %9:s1@scc = s_add_i32 %5, %7");
}

TEST(Fuse, AMedianNeedsOrderedBounds) {
  EXPECT_COMBINED("%7:v1 = v_max_i32 %1, -1\n%8:v1 = v_min_i32 %7, 1", "%8:v1 = v_med3_i32 %1, -1, 1");
  EXPECT_COMBINED("%7:v1 = v_max_f32 %1, -2.0\n%8:v1 = v_min_f32 %7, -1.0", "%8:v1 = v_med3_f32 %1, -2.0, -1.0");
  EXPECT_KEPT("%7:v1 = v_max_u32 %1, -1\n%8:v1 = v_min_u32 %7, 1");
  EXPECT_KEPT("%7:v1 = v_max_f32 %1, %2\n%8:v1 = v_min_f32 %7, 1.0");
  EXPECT_KEPT("%7:v1 = v_min_f32 %1, 2.0\n%8:v1 = v_max_f32 %7, 1.0 precise");
}

TEST(Fuse, MovesASecondLiteralToAnSgprThatNeighboursShare) {
  EXPECT_COMBINED(R"(
    %7:v1 = v_mul_f32 %1, 3.0
    %8:v1 = v_add_f32 %7, 5.0
    %9:v1 = v_mul_f32 %2, 3.0
    %10:v1 = v_add_f32 %9, 7.0)",
                  "%11:s1 = p_copy 3.0\n%8:v1 = v_fma_f32 %1, %11, 5.0\n%10:v1 = v_fma_f32 %2, %11, 7.0");
}

TEST(ShareConstants, NotAcrossArmsOrIntoLoops) {
  EXPECT_KEPT("p_if %4\n%7:s1 = p_copy 1000\np_else\n%8:s1 = p_copy 1000\np_end_if\n%9:s1 = p_copy 1000");
  EXPECT_KEPT("%7:s1 = p_copy 1000\np_loop\n%8:s1 = p_copy 1000\np_break\np_end_loop");
}

TEST(ShareConstants, AlsoInVgprs) {
  EXPECT_COMBINED(
      "%7:v1 = p_copy 0\nds_write_b8 %7, %1 storage=shared\n%8:v1 = p_copy 0\nds_write_b16 %8, %2 storage=shared",
      "%7:v1 = p_copy 0\nds_write_b8 %7, %1 storage=shared\nds_write_b16 %7, %2 storage=shared");
}

std::string two_descriptors(std::string_view first, std::string_view second, std::string_view between = "") {
  return fmt::format("%7:s2 = p_create_vector %4, %5\n%8:{}\n{}\n%9:{}", first, between, second);
}

TEST(JoinDescriptors, LoadsNeighboursTogether) {
  EXPECT_COMBINED(
      two_descriptors("s4 = s_load_dwordx4 %7, _ offset=32", "s4 = s_load_dwordx4 %7, _ offset=16"),
      "%7:s2 = p_create_vector %4, %5\n%10:s8 = s_load_dwordx8 %7, _ offset=16\n%9:s4, %8:s4 = p_split_vector %10");
  EXPECT_COMBINED(
      two_descriptors("s8 = s_load_dwordx8 %7, _", "s4 = s_load_dwordx4 %7, _ offset=32 padded"),
      "%7:s2 = p_create_vector %4, %5\n%11:s16 = s_load_dwordx16 %7, _\n%8:s8, %9:s4, %10:s4 = p_split_vector %11");
}

TEST(JoinDescriptors, ReadsNothingThatMayBeAbsent) {
  const std::string_view image = "s8 = s_load_dwordx8 %7, _";
  EXPECT_KEPT(two_descriptors(image, "s4 = s_load_dwordx4 %7, _ offset=32"));
  EXPECT_KEPT(two_descriptors(image, "s4 = s_load_dwordx4 %7, _ offset=48"));
  EXPECT_KEPT(two_descriptors(image, "s8 = s_load_dwordx8 %7, %6 offset=32"));
  EXPECT_KEPT(two_descriptors(image, "s8 = s_load_dwordx8 %7, _ offset=32", "p_if %6") + "\np_else\np_end_if");
}

const std::string dot_product = "%7:v1 = v_mul_f32 %1, %1\n%8:v1 = v_fma_f32 %2, %2, %7\n";

TEST(FoldAddends, StartsTheChainWithTheLastTerm) {
  EXPECT_COMBINED(dot_product + "%9:v1 = v_add_f32 %8, %3 neg=2",
                  "%7:v1 = v_fma_f32 %1, %1, %3 neg=4\n%9:v1 = v_fma_f32 %2, %2, %7");
}

TEST(FoldAddends, LeavesWhatCannotMove) {
  EXPECT_KEPT(dot_product + "%9:v1 = v_add_f32 %8, %3", .mode = {.preserve_special_32 = true});
  EXPECT_KEPT(dot_product + "%9:v1 = v_add_f32 %8, %3 precise");
  EXPECT_KEPT(dot_product + "%9:v1 = v_add_f32 %8, 0x4b400000");
  EXPECT_KEPT(dot_product + "%9:v1 = v_add_f32 %8, %3 abs=1");
  EXPECT_KEPT(dot_product + "%9:v1 = v_add_f32 %8, %3\n%10:v1 = v_rcp_f32 %8");
  EXPECT_KEPT(dot_product + "%9:v1 = v_rcp_f32 %3\n%10:v1 = v_add_f32 %8, %9");
  EXPECT_KEPT(dot_product + "p_loop\n%9:v1 = v_add_f32 %8, %3\np_break\np_end_loop");
}

TEST(FoldExtracts, AlsoThoseOfTheScalarUnit) {
  EXPECT_COMBINED("%7:s1 = s_lshr_b32 %4, 16\n%8:v1 = v_cvt_f32_u32 %7",
                  "%8:v1 = v_cvt_f32_u32 %4 encoding=sdwa select0=word1");
  EXPECT_KEPT("%7:s1 = s_lshr_b32 %4, 16\n%8:v1 = v_cvt_f32_u32 %7\n%9:s1 = s_mul_i32 %7, %5");
}

std::string two_reads(int first, int second, std::string_view between = "") {
  return fmt::format(
      "%7:v1 = ds_read_b32 %1 offset={} storage=shared\n{}\n%8:v1 = ds_read_b32 %1 offset={} storage=shared", first,
      between, second);
}

TEST(PairLds, JoinsReadsInTheFormThatReachesBoth) {
  EXPECT_COMBINED(two_reads(8, 1020),
                  "%9:v2 = ds_read2_b32 %1 offset=2 offset1=255 storage=shared\n%7:v1, %8:v1 = p_split_vector %9");
  EXPECT_COMBINED(two_reads(256, 4096),
                  "%9:v2 = ds_read2st64_b32 %1 offset=1 offset1=16 storage=shared\n%7:v1, %8:v1 = p_split_vector %9");
  EXPECT_COMBINED(two_reads(2052, 2060), R"(
    %9:v1 = v_add_nc_u32 2048, %1
    %10:v2 = ds_read2_b32 %9 offset=1 offset1=3 storage=shared
    %7:v1, %8:v1 = p_split_vector %10)");
  EXPECT_KEPT(two_reads(8, 1024));
}

TEST(PairLds, PassesNoWriteOrBarrier) {
  EXPECT_KEPT(two_reads(0, 8, "ds_write_b32 %2, %3 storage=shared"));
  EXPECT_KEPT(two_reads(0, 8, "p_barrier storage=shared"));
}

TEST(PairLds, JoinsWritesWithNoAccessBetween) {
  const std::string first = "ds_write_b32 %1, %2 storage=shared\n";
  const std::string second = "ds_write_b32 %1, %3 offset=16 storage=shared";
  EXPECT_COMBINED(first + second, "ds_write2_b32 %1, %3, %2 offset=4 storage=shared");
  EXPECT_KEPT(first + "%7:v1 = ds_read_b32 %2 storage=shared\n" + second);
}

const std::string high_halves = "%7:v1 = v_lshrrev_b32 16, %1\n%8:v1 = v_lshrrev_b32 16, %2\n";

TEST(PackHalves, FollowsAWholeExpression) {
  EXPECT_COMBINED(high_halves + R"(
    %9:v1 = v_add_f16 %1, %2
    %10:v1 = v_add_f16 %8, %7 neg=1
    %11:v1 = v_max_f16 %9, 0x4200
    %12:v1 = v_max_f16 %10, 0
    %13:v1 = v_pack_b32_f16 %11, %12)",
                  R"(
    %9:v1 = v_pk_add_f16 %1, %2 abs=2 op_sel_hi=3
    %11:v1 = v_pk_max_f16 %9, 0x42000000 op_sel=2 op_sel_hi=1
    %13:v1 = p_copy %11)");
}

TEST(PackHalves, NeedsTheSameOperationOnTheSameRegisters) {
  for (const char* second : {"v_min_f16 %7, %8", "v_max_f16 %7, %3\n%11:v1 = v_not_b32 %8", "v_max_f16 %7, %8 abs=1",
                             "v_max_f16 %7, %8 clamp"}) {
    EXPECT_EQ(combined(high_halves + "%9:v1 = v_max_f16 %1, %2\n%10:v1 = " + second, {}).find("v_pk"),
              std::string::npos)
        << second;
  }
}

TEST(Fuse, ReadsHalvesDirectly) {
  EXPECT_COMBINED("%7:v1 = v_lshrrev_b32 16, %1\n%8:v1 = v_cvt_f32_f16 %7\n%9:v1 = v_fma_f32 %2, %8, %3",
                  "%9:v1 = v_fma_mix_f32 %2, %1, %3 op_sel=2 op_sel_hi=2");
}

}  // namespace
}  // namespace fossilstat::builtin::combine
