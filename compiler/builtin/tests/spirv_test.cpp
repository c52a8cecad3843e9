// SPIR-V that glslang does not write. The emulator runs our code for it, and lavapipe runs GLSL of the same meaning.
#include <gtest/gtest.h>

#include "compiler/builtin/proof/tests/agreement.h"
#include "compiler/builtin/tests/any_pipeline.h"
#include "compiler/builtin/tests/modules.h"

namespace fossilstat::builtin::tests {
namespace {

testing::AssertionResult means(Spirv spirv, const std::string& model,
                               std::vector<Specialization> specializations = {}) {
  const proof::Source source{Stage::Compute, kernel_model(model)};
  proof::Scene scene = proof::make_scene({&source, 1});
  scene.shaders[0].spirv = std::move(spirv);
  scene.specializations = std::move(specializations);
  return proof::agrees(std::move(scene));
}

const std::string low_bits = R"(
  %bit0 = OpBitwiseAnd %uint %index %u1
  %odd = OpINotEqual %bool %bit0 %u0
  %bit1 = OpBitwiseAnd %uint %index %u2
  %second = OpINotEqual %bool %bit1 %u0
)";

TEST(ControlFlow, ArmsMeetBeforeTheirMerge) {
  EXPECT_TRUE(means(kernel(low_bits + R"(
    OpSelectionMerge %merge None
    OpBranchConditional %odd %a %b
    %a = OpLabel  %from_a = OpIAdd %uint %x %u5  OpBranch %both
    %b = OpLabel  %from_b = OpIMul %uint %x %u3  OpBranch %both
    %both = OpLabel
    %met = OpPhi %uint %from_a %a %from_b %b
    OpBranchConditional %second %merge %more
    %more = OpLabel  %changed = OpBitwiseXor %uint %met %u9  OpBranch %merge
    %merge = OpLabel
    %y = OpPhi %uint %met %both %changed %more)"),
                    "y = (i & 1) != 0 ? x + 5 : x * 3; if ((i & 2) == 0) y ^= 9;"));
}

TEST(ControlFlow, AnArmLeavesItsSelectionEarly) {
  EXPECT_TRUE(means(kernel(low_bits + R"(
    OpSelectionMerge %merge None
    OpBranchConditional %odd %a %merge
    %a = OpLabel  %early = OpIAdd %uint %x %u5  OpBranchConditional %second %rest %merge
    %rest = OpLabel  %late = OpIMul %uint %early %u3  OpBranch %merge
    %merge = OpLabel
    %y = OpPhi %uint %x %entry %early %a %late %rest)"),
                    "y = x; if ((i & 1) != 0) { y += 5; if ((i & 2) != 0) y *= 3; }"));
}

TEST(ControlFlow, PhisOfAOneBlockLoopSwap) {
  EXPECT_TRUE(means(kernel(R"(
    OpBranch %loop
    %loop = OpLabel
    %a = OpPhi %uint %x %entry %b %loop
    %b = OpPhi %uint %u7 %entry %a %loop
    %n = OpPhi %uint %u0 %entry %next %loop
    %next = OpIAdd %uint %n %u1
    %again = OpULessThan %bool %n %index
    OpLoopMerge %done %loop None
    OpBranchConditional %again %loop %done
    %done = OpLabel
    %y = OpISub %uint %a %b)"),
                    "y = (i & 1) == 0 ? x - 7 : 7 - x;"));
}

TEST(ControlFlow, ALoopHeaderBranchesWithinItsBody) {
  EXPECT_TRUE(means(kernel(low_bits + R"(
    OpBranch %loop
    %loop = OpLabel
    %v = OpPhi %uint %x %entry %y %latch
    %n = OpPhi %uint %u0 %entry %next %latch
    OpLoopMerge %done %latch DontUnroll
    OpBranchConditional %odd %a %b
    %a = OpLabel  %from_a = OpIAdd %uint %v %n  OpBranch %both
    %b = OpLabel  %from_b = OpIMul %uint %v %u3  OpBranch %both
    %both = OpLabel  %y = OpPhi %uint %from_a %a %from_b %b  OpBranch %latch
    %latch = OpLabel
    %next = OpIAdd %uint %n %u1
    %stop = OpUGreaterThan %bool %next %index
    OpBranchConditional %stop %done %loop
    %done = OpLabel)"),
                    "y = x; for (uint n = 0; n <= i; ++n) y = (i & 1) != 0 ? y + n : y * 3;"));
}

TEST(ControlFlow, CasesFallThroughTheDefaultWithPhis) {
  EXPECT_TRUE(means(kernel(R"(
    %low = OpBitwiseAnd %uint %index %u7
    %wide = OpUConvert %ulong %low
    OpSelectionMerge %merge None
    OpSwitch %wide %other 4 %last 1 %first 2 %first 3 %merge 0x100000005 %merge
    %first = OpLabel  %a = OpIAdd %uint %x %u1  OpBranch %other
    %other = OpLabel  %b = OpPhi %uint %u8 %entry %a %first  %c = OpIMul %uint %b %u3  OpBranch %last
    %last = OpLabel  %d = OpPhi %uint %u9 %entry %c %other  OpBranch %merge
    %merge = OpLabel
    %y = OpPhi %uint %x %entry %d %last)",
                           {.capabilities = "OpCapability Int64", .globals = "%ulong = OpTypeInt 64 0"}),
                    "uint k = i & 7; y = k == 3 ? x : k == 4 ? 9 : (k == 1 || k == 2 ? x + 1 : 8) * 3;"));
}

TEST(ControlFlow, ARowOfEarlyExitsDoesNotNest) {
  const auto program = [](int exits, proof::Dialect dialect) {
    std::string row;
    for (int k = 0; k < exits; ++k) {
      row += fmt::format("y = y * 5 + {}; if ((y >> 3 & 63) == 0) {};\n", k,
                         k % 7 == 0    ? "break"
                         : k % 11 == 0 ? "{ words[i] = y; return; }"
                                       : "continue");
    }
    return proof::Source{
        Stage::Compute, kernel_model("y = x; for (uint n = 0; n < i % 4; ++n) {" + row + "}"), {}, dialect};
  };
  for (const proof::Dialect dialect : {proof::Dialect::Plain, proof::Dialect::Optimised}) {
    const proof::Source source = program(50, dialect);
    EXPECT_TRUE(proof::agrees(proof::make_scene({&source, 1})));
  }
  EXPECT_EQ(verdict(Stage::Compute, proof::compile_glsl(program(1500, proof::Dialect::Plain))), "compiled");
}

TEST(Pointers, AreChosenAtRunTime) {
  EXPECT_TRUE(means(kernel(low_bits + R"(
    %far = OpIAdd %uint %index %u100
    %other = OpAccessChain %to_word %buffer %u0 %far
    %chosen = OpSelect %to_word %odd %own %other
    %stepped = OpPtrAccessChain %to_word %chosen %u100
    %y = OpLoad %uint %stepped)",
                           {.capabilities = "OpCapability VariablePointersStorageBuffer",
                            .decorations = "OpDecorate %to_word ArrayStride 4",
                            .globals = "%u100 = OpConstant %uint 100"}),
                    "y = words[i + ((i & 1) != 0 ? 100 : 200)];"));
}

TEST(Pointers, NoSharedVariableIsNull) {
  EXPECT_TRUE(means(kernel(low_bits + R"(
    %chosen = OpSelect %to_shared %odd %first %null
    !0x00050191 %bool %is_null %chosen %null  ; OpPtrEqual, which is newer than the assembler's target
    %y = OpSelect %uint %is_null %u7 %x)",
                           {.capabilities = "OpCapability VariablePointers", .globals = R"(
    %to_shared = OpTypePointer Workgroup %uint
    %null = OpConstantNull %to_shared
    %first = OpVariable %to_shared Workgroup)"}),
                    "y = (i & 1) != 0 ? x : 7;"));
}

TEST(Constants, AreSpecializedAndEvaluated) {
  const Spirv spirv = kernel("%y = OpIAdd %uint %x %chosen",
                             {.decorations = "OpDecorate %n SpecId 3  OpDecorate %flag SpecId 4", .globals = R"(
    %n = OpSpecConstant %uint 2
    %flag = OpSpecConstantFalse %bool
    %pair = OpTypeVector %uint 2
    %both = OpSpecConstantComposite %pair %u5 %n
    %taken = OpSpecConstantOp %uint CompositeExtract %both 1
    %product = OpSpecConstantOp %uint IMul %taken %u7
    %chosen = OpSpecConstantOp %uint Select %flag %product %n)"});
  EXPECT_TRUE(means(spirv, "y = x + 2;"));
  EXPECT_TRUE(means(spirv, "y = x + 42;", {{3, 6}, {4, 1}}));
}

// The assembler is older than the extension, so its instructions are written as words.
TEST(Constants, AndValuesAreReplicated) {
  EXPECT_TRUE(means(kernel(R"(
    OpNop !0x0004116f %trio %xs %x
    %sums = OpIAdd %trio %xs %nines
    %y = OpCompositeExtract %uint %sums 2)",
                           {.capabilities = "OpCapability !6024",
                            .globals = "%trio = OpTypeVector %uint 3  OpNop !0x0004116d %trio %nines %u9"}),
                    "y = x + 9;"));
}

TEST(Floats, KeepSpecialValuesOnlyWhereAsked) {
  const auto multiplies = [](const std::string& modes, const std::string& decorations) {
    const Spirv spirv = kernel("%f = OpBitcast %float %x  %p = OpFMul %float %f %zero  %y = OpBitcast %uint %p",
                               {.modes = modes,
                                .decorations = decorations,
                                .globals = "%zero = OpConstant %float 0  %fast = OpConstant %uint 0x7000f"});
    return occurrences(compiled(Stage::Compute, spirv).stats.assembly(), "v_mul_f32") == 1;
  };
  EXPECT_FALSE(multiplies("", ""));
  EXPECT_TRUE(multiplies("", "OpDecorate %p NoContraction"));
  EXPECT_TRUE(multiplies("", "OpDecorate %p FPFastMathMode NSZ"));
  EXPECT_TRUE(multiplies("OpExecutionMode %main SignedZeroInfNanPreserve 32", ""));
  EXPECT_FALSE(multiplies("OpExecutionMode %main SignedZeroInfNanPreserve 16", ""));
  EXPECT_TRUE(multiplies("!0x0005014b %main !6028 %float %u4", ""));
  EXPECT_FALSE(multiplies("!0x0005014b %main !6028 %float %fast", ""));
}

TEST(Floats, ClampsThatDropNanSaturate) {
  const auto saturates = [](const std::string& clamp) {
    const Spirv spirv = kernel("%f = OpBitcast %float %x " + clamp + " %y = OpBitcast %uint %c",
                               {.globals = "%zero = OpConstant %float 0  %one = OpConstant %float 1"});
    return occurrences(ir_after(any_pipeline(Stage::Compute, spirv), "ssa"), "fsat") == 1;
  };
  EXPECT_TRUE(saturates("%c = OpExtInst %float %std NClamp %f %zero %one"));
  EXPECT_TRUE(saturates("%m = OpExtInst %float %std NMax %f %zero  %c = OpExtInst %float %std NMin %m %one"));
  EXPECT_FALSE(saturates("%m = OpExtInst %float %std NMin %f %one  %c = OpExtInst %float %std NMax %m %zero"));
  EXPECT_FALSE(saturates("%c = OpExtInst %float %std NClamp %f %zero %zero"));
}

TEST(Floats, OnlyWhatFeedsAnInvariantOutputIsExact) {
  const Spirv spirv = glsl(Stage::Vertex, R"(#version 450
    layout(location = 0) in vec4 a;
    layout(location = 0) out float loose;
    invariant gl_Position;
    void main() { float kept[2] = {a.x * a.y, 1}; gl_Position.x = kept[gl_VertexIndex] + a.z; loose = a.w * a.z + a.y; })");
  const std::string text = ir_after(any_pipeline(Stage::Vertex, spirv), "interface");
  EXPECT_EQ(occurrences(text, "fmul") + occurrences(text, "fadd"), 4);
  EXPECT_EQ(occurrences(text, "exact"), 2);
}

TEST(Compute, SquareQuadsAreTwoInvocationsByTwo) {
  const proof::Source source{Stage::Compute, R"(#version 450
    #extension GL_NV_compute_shader_derivatives : require
    layout(local_size_x = 12, local_size_y = 6) in;
    #ifndef MODEL
    layout(derivative_group_quadsNV) in;
    #endif
    layout(binding = 0) buffer Block { vec2 slopes[]; };
    void main() {
      float height = 3 * gl_LocalInvocationID.x + 7 * gl_LocalInvocationID.y;
    #ifdef MODEL
      slopes[gl_LocalInvocationIndex] = vec2(3, 7) + height;
    #else
      slopes[gl_LocalInvocationIndex] = vec2(dFdxFine(height), dFdyFine(height)) + height;
    #endif
    })"};
  EXPECT_TRUE(proof::agrees(proof::make_scene({&source, 1})));
}

TEST(Compute, SharedVariablesWithInitialisersStartAsZero) {
  EXPECT_TRUE(
      means(kernel("%at = OpAccessChain %to_shared %table %index  %z = OpLoad %uint %at  %y = OpIAdd %uint %x %z",
                   {.globals = R"(
    %length = OpConstant %uint 999
    %array = OpTypeArray %uint %length
    %to_array = OpTypePointer Workgroup %array
    %to_shared = OpTypePointer Workgroup %uint
    %zeroes = OpConstantNull %array
    %table = OpVariable %to_array Workgroup %zeroes)"}),
            "y = x;"));
}

// Every texel is resident in the emulator, and a code that nothing had set would be undefined.
TEST(Images, SparseAccessesGiveTheTexelAndItsResidency) {
  const proof::Source source{Stage::Compute, R"(#version 450
    #extension GL_ARB_sparse_texture2 : require
    layout(local_size_x = 4, local_size_y = 4) in;
    layout(binding = 0) buffer Block { vec4 texels[]; };
    layout(binding = 1) uniform sampler2D map;
    void main() {
      ivec2 place = ivec2(gl_LocalInvocationID);
      vec2 between = (place + 0.25) / 4;
      vec4 fetched, gathered;
    #ifdef MODEL
      fetched = texelFetch(map, place, 0);
      gathered = textureGather(map, between, 1);
    #else
      if (!sparseTexelsResidentARB(sparseTexelFetchARB(map, place, 0, fetched))) return;
      if (!sparseTexelsResidentARB(sparseTextureGatherARB(map, between, gathered, 1))) return;
    #endif
      texels[gl_LocalInvocationIndex] = vec4(fetched.yw, gathered.xz);
    })"};
  proof::Scene scene = proof::make_scene({&source, 1}, proof::Numbers::Tame);
  scene.tolerance = 4;
  EXPECT_EQ(occurrences(compiled(Stage::Compute, scene.shaders[0].spirv).stats.assembly(), " tfe"), 2);
  EXPECT_TRUE(proof::agrees(std::move(scene)));
}

TEST(Interface, AnEmptyStructureTakesNoLocation) {
  EXPECT_EQ(verdict(Stage::Vertex, assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" %in %out
    %void = OpTypeVoid  %action = OpTypeFunction %void  %empty = OpTypeStruct
    %to_in = OpTypePointer Input %empty  %in = OpVariable %to_in Input
    %to_out = OpTypePointer Output %empty  %out = OpVariable %to_out Output
    %main = OpFunction %void None %action  %entry = OpLabel
    %nothing = OpLoad %empty %in  OpStore %out %nothing
    OpReturn  OpFunctionEnd)")),
            "compiled");
}

TEST(Clock, IsReadEachTime) {
  const Spirv spirv =
      kernel(R"(
    %start = OpReadClockKHR %pair %u3
    %end = OpReadClockKHR %pair %u3
    %taken = OpISub %pair %end %start
    %y = OpCompositeExtract %uint %taken 0)",
             {.capabilities = "OpCapability ShaderClockKHR", .globals = "%pair = OpTypeVector %uint 2"});
  EXPECT_EQ(occurrences(compiled(Stage::Compute, spirv).stats.assembly(), "s_memrealtime"), 2);
}

TEST(Unsupported, NamesWhatIsLacking) {
  const std::string copy = "%y = OpCopyObject %uint %x";
  EXPECT_EQ(verdict(Stage::Compute, kernel(copy, {.capabilities = "OpCapability Kernel"})),
            "unsupported: capability Kernel");
  EXPECT_EQ(verdict(Stage::Compute, kernel(copy, {.capabilities = "OpCapability !60000"})),
            "unsupported: capability 60000");
  EXPECT_EQ(verdict(Stage::Compute, kernel(copy + " OpLifetimeStart %own 0")), "unsupported: opcode OpLifetimeStart");
  EXPECT_EQ(verdict(Stage::Compute, kernel(copy, {.modes = "OpExecutionMode %main VecTypeHint 6"})),
            "unsupported: execution mode VecTypeHint");
  EXPECT_EQ(
      verdict(
          Stage::Compute,
          kernel("%y = OpLoad %uint %odd",
                 {.globals =
                      "%to_counter = OpTypePointer AtomicCounter %uint  %odd = OpVariable %to_counter AtomicCounter"})),
      "unsupported: storage class AtomicCounter");
}

TEST(Unsupported, WhatIsOnlyDeclaredDoesNoHarm) {
  const KernelParts parts{.capabilities = "OpCapability RayQueryKHR", .globals = R"(
    %query = OpTypeRayQueryKHR
    %to_query = OpTypePointer Private %query
    %ray = OpVariable %to_query Private)"};
  EXPECT_EQ(verdict(Stage::Compute, kernel("%y = OpCopyObject %uint %x", parts)), "compiled");
  EXPECT_EQ(verdict(Stage::Compute, kernel("%y = OpLoad %uint %ray", parts)), "unsupported: opcode OpTypeRayQueryKHR");
  EXPECT_EQ(verdict(Stage::Fragment, glsl(Stage::Fragment, R"(#version 450
    #extension GL_EXT_fragment_shader_barycentric : require
    layout(location = 0) pervertexEXT in float depths[3];
    void main() { gl_FragDepth = depths[1]; })")),
            "unsupported: decoration PerVertexKHR");
}

TEST(Unsupported, ASubgroupSizeThatTheHardwareLacks) {
  const Spirv spirv = glsl(Stage::Compute, kernel_model("y = x;"));
  ProgramInput program = any_pipeline(Stage::Compute, spirv);
  program.stages[0].required_subgroup_size = 16;
  EXPECT_EQ(error_of([&] { compile_program(program); }), "a required subgroup size of 16");
}

}  // namespace
}  // namespace fossilstat::builtin::tests
