#include <gtest/gtest.h>

#include <random>

#include "compiler/builtin/tests/any_pipeline.h"
#include "compiler/builtin/tests/modules.h"
#include "core/error.h"
#include "core/tests/support.h"

namespace fossilstat::builtin::tests {
namespace {

const std::string copy_x = " %y = OpCopyObject %uint %x";

Spirv busy_shader() {
  return glsl(Stage::Fragment, R"(#version 450
    layout(binding = 0) uniform sampler2DArrayShadow maps[4];
    layout(binding = 1, r32ui) uniform uimage2D counts;
    layout(binding = 2) buffer Block { mat3 turn; uint8_t bytes[8]; double wide; vec4 rest[]; };
    layout(push_constant) uniform Push { int steps; };
    layout(location = 0) in vec4 place[2];
    layout(location = 2) flat in int kind;
    layout(location = 0) out vec4 colour;
    float shade(inout vec3 v) { if (v.x < 0) return 1; v = inverse(turn) * v; return length(v); }
    void main() {
      vec3 kept[3] = {place[0].xyz, place[kind].zyx, vec3(wide)};
      for (int i = 0; i < steps; ++i) {
        switch (bytes[i] + kind) { case 1: continue; case 2: kept[i].y += shade(kept[0]); default: break; }
        if (texture(maps[nonuniformEXT(kind)], rest[i]) > 0.5) discard;
      }
      colour = vec4(kept[kind], subgroupAdd(imageAtomicAdd(counts, ivec2(gl_FragCoord.xy), 1)));
    })");
}

TEST(Malformed, EveryTruncationIsAnError) {
  Spirv spirv = busy_shader();
  ASSERT_EQ(verdict(Stage::Fragment, spirv), "compiled");
  while (!spirv.empty()) {
    spirv.pop_back();
    ASSERT_TRUE(verdict(Stage::Fragment, spirv).starts_with("failed: ")) << spirv.size();
  }
}

// What the front end lets through, the other passes must be able to compile.
TEST(Malformed, ChangedWordsAreRefusedOrCompile) {
  const Spirv original = busy_shader();
  std::mt19937 random(1);
  unsigned accepted = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Spirv spirv = original;
    uint32_t& word = spirv[random() % spirv.size()];
    word = trial % 3 == 0   ? spirv[random() % spirv.size()]
           : trial % 3 == 1 ? word + random() % 9 - 4
                            : word ^ 1U << random() % 32;
    bool is_translated = false;
    try {
      compile_program(any_pipeline(Stage::Fragment, spirv),
                      {.validate = true, .on_time = [&](auto, auto) { is_translated = true; }});
      ++accepted;
    } catch (const Unsupported&) {
      continue;
    } catch (const CompileError& error) {
      EXPECT_FALSE(is_translated) << "trial " << trial << ": " << error.what();
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(Malformed, SaysWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"%y = OpIAdd %uint %x %missing", "an id is not defined"},
      {"%y = OpIAdd %uint %x %uint", "an id is used as a value, and has none"},
      {"%y = OpFAdd %uint %x %x", "an operand has the wrong type"},
      {"%y = OpIEqual %uint %x %x", "a result does not match its type"},
      {"%y = OpCompositeExtract %uint %x 0", "a composite has no such part"},
      {"%y = OpFunctionCall %void %main", "a function calls itself"},
      {"%y = OpCopyObject %uint %x  OpBranch %entry  %never = OpLabel", "control flow is not structured"},
      {"%y = OpCopyObject %uint %x  OpKill  %never = OpLabel", "only a fragment can be discarded"},
  };
  for (const auto& [body, reason] : cases) {
    EXPECT_EQ(verdict(Stage::Compute, kernel(body)), std::string("failed: malformed SPIR-V: ") + reason) << body;
  }
  EXPECT_EQ(verdict(Stage::Vertex, kernel(copy_x)), "failed: the module has no vertex entry point 'main'");
  const Spirv spirv = kernel(copy_x);
  EXPECT_EQ(error_of([&] {
              compile_program({.stages = {{Stage::Compute, spirv}}});
            }),
            "the shader uses set 0, binding 0, which the pipeline's layout lacks");
}

std::string nested_ifs(int depth, const std::string& innermost) {
  std::string body = "%odd = OpULessThan %bool %x %index\n";
  for (int i = 0; i < depth; ++i) {
    body += fmt::format("OpSelectionMerge %m{0} None OpBranchConditional %odd %a{0} %m{0} %a{0} = OpLabel\n", i);
  }
  body += innermost;
  for (int i = depth; i-- > 0;) body += fmt::format(" OpBranch %m{0} %m{0} = OpLabel\n", i);
  return body;
}

std::string private_array(uint32_t length) {
  return fmt::format(R"(%length = OpConstant %uint {}  %array = OpTypeArray %uint %length
    %to_array = OpTypePointer Private %array  %to_own = OpTypePointer Private %uint
    %zeroes = OpConstantNull %array  %table = OpVariable %to_array Private)",
                     length);
}

TEST(Limits, Nesting) {
  EXPECT_EQ(verdict(Stage::Compute, kernel(nested_ifs(200, "OpStore %own %u1") + copy_x)), "compiled");
  EXPECT_EQ(verdict(Stage::Compute, kernel(nested_ifs(1024, "") + copy_x)),
            "failed: control flow and calls are nested more than 1023 deep");
  std::string types = "%t0 = OpTypeStruct %uint\n";
  for (int i = 0; i < 255; ++i) types += fmt::format("%t{} = OpTypeStruct %t{}\n", i + 1, i);
  EXPECT_EQ(verdict(Stage::Compute, kernel(copy_x, {.globals = types})), "failed: types are nested more than 255 deep");
}

TEST(Limits, Inlining) {
  std::string functions = "%f0 = OpFunction %void None %action %l0 = OpLabel OpReturn OpFunctionEnd\n";
  for (int i = 1; i <= 60; ++i) {
    functions += fmt::format(R"(%f{0} = OpFunction %void None %action %l{0} = OpLabel
        %a{0} = OpFunctionCall %void %f{1}  %b{0} = OpFunctionCall %void %f{1}  OpReturn OpFunctionEnd )",
                             i, i - 1);
  }
  EXPECT_CONTAINS(
      verdict(Stage::Compute, kernel("%call = OpFunctionCall %void %f60" + copy_x, {.functions = functions})),
      "failed: the shader is too large");
}

TEST(Limits, Variables) {
  EXPECT_CONTAINS(verdict(Stage::Compute, kernel(copy_x, {.globals = private_array(4'000'000'000)})),
                  "failed: the shader is too large");
  const std::string carried =
      nested_ifs(1000, "OpStore %table %zeroes") + "%all = OpLoad %array %table  %y = OpCompositeExtract %uint %all 5";
  EXPECT_CONTAINS(verdict(Stage::Compute, kernel(carried, {.globals = private_array(200'000)})),
                  "failed: the shader is too large");
  const std::string indexed = "%at = OpAccessChain %to_own %table %x  OpStore %at %x  %y = OpLoad %uint %at";
  EXPECT_EQ(verdict(Stage::Compute, kernel(indexed, {.globals = private_array(40'000)})),
            "unsupported: more than 131072 bytes of indexed variables");
}

TEST(Limits, Module) {
  Spirv spirv = kernel(copy_x);
  spirv[3] = 1 << 22;
  EXPECT_EQ(verdict(Stage::Compute, spirv), "failed: a SPIR-V module has more than 4194303 ids");
  spirv[1] = 0x10700;
  EXPECT_EQ(verdict(Stage::Compute, spirv), "unsupported: SPIR-V version 1.7");
  spirv.resize((1 << 24) + 1);
  EXPECT_EQ(verdict(Stage::Compute, spirv), "failed: a SPIR-V module is larger than 64 MiB");
}

}  // namespace
}  // namespace fossilstat::builtin::tests
