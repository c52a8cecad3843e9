// Lavapipe has neither rounding modes nor a choice of denormals, so its GLSL spells the results out in integers.
#include <gtest/gtest.h>

#include "compiler/builtin/proof/tests/agreement.h"
#include "compiler/builtin/tests/any_pipeline.h"
#include "compiler/builtin/tests/modules.h"

namespace fossilstat::builtin::tests {
namespace {

const std::string float_constants = R"(
  %half = OpTypeFloat 16  %ushort = OpTypeInt 16 0
  %one = OpConstant %float 1  %large = OpConstant %float 0x1p24  %three = OpConstant %float 3
  %tiny_half = OpConstant %half 0x1p-20  %half_two = OpConstant %half 2
  %mantissa = OpConstant %uint 0x7fffff  %unit = OpConstant %uint 0x3f800000
  %contracting = OpConstant %uint 0x7000c  %reassociating = OpConstant %uint 0x2000f)";

testing::AssertionResult gives(const std::string& modes, const std::string& body, const std::string& model) {
  const proof::Source source{Stage::Compute, kernel_model(model)};
  proof::Scene scene = proof::make_scene({&source, 1});
  scene.shaders[0].spirv = kernel(body, {.modes = modes, .globals = float_constants});
  proof::Trial trial(proof::lavapipe(), std::move(scene));
  return proof::agrees(trial, std::array{proof::Variation{}});
}

TEST(FloatControls, RoundTowardsZeroAtRunTimeAndInConstants) {
  const std::string truncating = "OpExecutionMode %main RoundingModeRTZ 32";
  EXPECT_TRUE(gives(truncating, "%f = OpConvertUToF %float %x  %y = OpConvertFToU %uint %f",
                    "int lost = max(findMSB(x) - 23, 0); y = x >> lost << lost;"));
  EXPECT_TRUE(gives(truncating, "%f = OpFAdd %float %large %three  %y = OpConvertFToU %uint %f", "y = 16777218;"));
  EXPECT_TRUE(gives("", "%f = OpFAdd %float %large %three  %y = OpConvertFToU %uint %f", "y = 16777220;"));
  // Division starts from a reciprocal, which the mode rounds too.
  EXPECT_TRUE(gives(truncating,
                    "%s = OpShiftRightLogical %uint %x %index  %d = OpBitwiseOr %uint %s %u1  %n = OpNot %uint %index  "
                    "%y = OpUDiv %uint %n %d",
                    "y = ~i / (x >> (i & 31) | 1);"));
  EXPECT_TRUE(gives("OpExecutionMode %main RoundingModeRTZ 16", R"(
    %m = OpBitwiseAnd %uint %x %mantissa  %b = OpBitwiseOr %uint %m %unit  %f = OpBitcast %float %b
    %h = OpFConvert %half %f  %w = OpFConvert %float %h  %y = OpBitcast %uint %w)",
                    "y = x & 0x7fe000 | 0x3f800000;"));
}

TEST(FloatControls, KeepOrFlushDenormals) {
  const std::string times_one =
      "%m = OpBitwiseAnd %uint %x %mantissa  %f = OpBitcast %float %m  %p = OpFMul %float %f %one  %y = OpBitcast "
      "%uint %p";
  EXPECT_TRUE(gives("OpExecutionMode %main DenormFlushToZero 32", times_one, "y = 0;"));
  EXPECT_TRUE(gives("OpExecutionMode %main DenormPreserve 32", times_one, "y = x & 0x7fffff;"));
  const std::string halves =
      "%p = OpFMul %half %tiny_half %half_two  %s = OpBitcast %ushort %p  %y = OpUConvert %uint %s";
  EXPECT_TRUE(gives("OpExecutionMode %main DenormFlushToZero 16", halves, "y = 0;"));
  EXPECT_TRUE(gives("OpExecutionMode %main DenormPreserve 16", halves, "y = 32;"));
}

TEST(FloatControls, ContractOnlyWhereAllowed) {
  const auto count = [](const std::string& modes, const std::string& decorations, const std::string& opcode = "v_fma") {
    const Spirv spirv = kernel(R"(%f = OpBitcast %float %x  %p = OpFMul %float %f %f  %s = OpFSub %float %p %f
                                  %again = OpFMul %float %s %one  %y = OpBitcast %uint %again)",
                               {.modes = modes, .decorations = decorations, .globals = float_constants});
    return occurrences(ir_after(any_pipeline(Stage::Compute, spirv), "assemble"), opcode);
  };
  const std::string contracting = "!0x0005014b %main !6028 %float %contracting";
  EXPECT_EQ(count(contracting, ""), 1);
  EXPECT_EQ(count("OpExecutionMode %main SignedZeroInfNanPreserve 32", ""), 1);
  EXPECT_EQ(count("!0x0005014b %main !6028 %float %reassociating", ""), 0);
  EXPECT_EQ(count("!0x0005014b %main !6028 %half %contracting", ""), 0);
  EXPECT_EQ(count(contracting, "OpDecorate %p FPFastMathMode None"), 0);
  EXPECT_EQ(count("", "OpDecorate %s NoContraction"), 0);
  EXPECT_EQ(count("!0x0005014b %main !6028 %float %u0",
                  "OpDecorate %p FPFastMathMode !0x10000  OpDecorate %s FPFastMathMode !0x10000"),
            1);
}

TEST(FloatControls, AGuardedProductIsOneInstructionIfZeroMayHaveEitherSign) {
  // As DXVK writes a product for Direct3D 9, in which zero times infinity is zero.
  const std::string product = R"(
    %odd = OpBitwiseAnd %uint %index %u1  %a = OpConvertUToF %float %odd
    %more = OpBitwiseAnd %uint %index %u2  %divisor = OpConvertUToF %float %more  %b = OpFDiv %float %one %divisor
    %none = OpConvertUToF %float %u0  %a_is_0 = OpFOrdEqual %bool %a %none  %b_is_0 = OpFOrdEqual %bool %b %none
    %left = OpSelect %float %b_is_0 %none %a  %right = OpSelect %float %a_is_0 %none %b
    %p = OpFMul %float %left %right  %y = OpBitcast %uint %p)";
  const auto count = [&](const std::string& modes) {
    const Spirv spirv = kernel(product, {.modes = modes, .globals = float_constants});
    return occurrences(ir_after(any_pipeline(Stage::Compute, spirv), "assemble"), "v_mul_legacy_f32");
  };
  const std::string with_nsz = "!0x0005014b %main !6028 %float %contracting";
  EXPECT_EQ(count(with_nsz), 1);
  EXPECT_EQ(count("OpExecutionMode %main SignedZeroInfNanPreserve 32"), 0);
  EXPECT_TRUE(gives(with_nsz, product, "y = (i & 1) == 0 ? 0 : (i & 2) == 0 ? 0x7f800000 : 0x3f000000;"));
}

TEST(FloatControls, AnFmaRoundsOnce) {
  EXPECT_TRUE(gives("", R"(
    %m = OpBitwiseAnd %uint %x %mantissa  %b = OpBitwiseOr %uint %m %unit  %f = OpBitcast %float %b
    %square = OpFMul %float %f %f  %negated = OpFNegate %float %square
    %error = OpFmaKHR %float %f %f %negated
    %bits = OpBitcast %uint %error  %size = OpShiftLeftLogical %uint %bits %u1
    %y = OpExtInst %uint %std UMin %size %u1)",
                    "uint64_t m = x & 0x7fffff | 0x800000, square = m * m;"
                    "y = uint((square & (square >> 47 != 0 ? 0xffffffu : 0x7fffffu)) != 0);"));
}

}  // namespace
}  // namespace fossilstat::builtin::tests
