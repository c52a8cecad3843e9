// What a fragment shader leaves to the stage before it. proof/shaders/moved_varyings.* checks the results.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/builtin/ir/text.h"
#include "compiler/builtin/ir/validate.h"
#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/opt/opt.h"
#include "compiler/builtin/tests/any_pipeline.h"
#include "compiler/builtin/tests/modules.h"
#include "core/tests/support.h"

namespace fossilstat::builtin::tests {
namespace {

// Slots 0 and 1 are interpolated, 4 and 5 are flat, and 2 holds `%u`.
ir::Shader fragment_after_motion(std::string_view body, std::string_view uniform = "%u:32 = load_constant 0:64, 0",
                                 FloatMode mode = {}) {
  ir::Shader vertex = ir::parse(fmt::format(R"(shader vertex
    %x:32 = load_input
    %y:32 = load_input imm=1
    {}
    store_output %x
    store_output %y imm=1
    store_output %u imm=2
    store_output %x imm=4
    store_output %y imm=5)",
                                            uniform));
  ir::Shader fragment = ir::parse(fmt::format(R"(
    %i:32 = load_shared 0
    %j:32 = load_shared 4
    %a:32 = load_input %i, %j
    %b:32 = load_input %i, %j imm=1
    %other:32 = load_input %j, %i imm=1
    %u:32 = load_input %i, %j imm=2
    %f:32 = load_input imm=4
    %g:32 = load_input imm=5
    {}
    store_output %r)",
                                              body));
  fragment.info.float_mode = mode;
  lower::move_varyings(vertex, fragment);
  ir::validate(vertex);
  ir::validate(fragment);
  opt::simplify(fragment);
  return fragment;
}

bool arithmetic_moves(std::string_view body, FloatMode mode = {}) {
  return std::ranges::none_of(fragment_after_motion(body, "%u:32 = load_constant 0:64, 0", mode).instrs,
                              [](const ir::Instr& instr) { return has_trait(instr.op, ir::trait::arithmetic); });
}

TEST(MoveVaryings, MovesWhatCommutesWithInterpolation) {
  EXPECT_TRUE(arithmetic_moves("%r:32 = fadd %a, %b"));
  EXPECT_TRUE(arithmetic_moves("%t:32 = fmul %a, %u\n%r:32 = fadd %t, 0x40400000"));
  EXPECT_TRUE(arithmetic_moves("%c:1 = ult %f, %g\n%r:32 = select %c, %u, 7"));
}

TEST(MoveVaryings, LeavesTheRest) {
  for (const char* body : {"%r:32 = fmul %a, %b", "%r:32 = fmul %a, %f", "%r:32 = fadd %a, %f", "%r:32 = fsat %a",
                           "%r:32 = fadd %a, %other", "%r:32 = fadd %a, 0x4b400000", "%r:32 = fadd %a, %b exact",
                           "%r:1 = ult %f, %g", "%r:32 = fadd %a, 0x40400000\nstore_output %a imm=1"})
    EXPECT_FALSE(arithmetic_moves(body)) << body;
  EXPECT_FALSE(arithmetic_moves("%r:32 = fadd %a, %b", {.preserve_special_32 = true}));
  EXPECT_FALSE(arithmetic_moves("%r:32 = fadd %f, %g", {.keep_denormals_32 = true}));
}

TEST(MoveVaryings, ReadsAsFlatOnlyWhatEveryVertexAgreesOn) {
  const auto is_flat = [](std::string_view uniform) {
    const ir::Shader fragment = fragment_after_motion("%r:32 = ddx_fine %u", uniform);
    return std::ranges::find(fragment.instrs, ir::Op::LoadInput, &ir::Instr::op)->operand_count == 0;
  };
  EXPECT_TRUE(is_flat("%u:32 = load_buffer undef:32x4, 0 reorder"));
  EXPECT_FALSE(is_flat("%u:32 = load_buffer undef:32x4, %x reorder"));
  EXPECT_FALSE(is_flat("%u:32 = load_buffer undef:32x4, 0"));
  EXPECT_FALSE(is_flat("%u:32 = read_first %x"));
}

TEST(MoveVaryings, FollowsSteadyValuesThroughAGeometryShader) {
  const auto reading = [](std::string_view sent, std::string_view second_vertex) {
    const ir::Shader vertex = ir::parse(fmt::format("%u:32 = {}\nstore_output %u", sent));
    ir::Shader geometry = ir::parse(fmt::format(R"(shader geometry
      %v:32 = load_varying 0, 0 aux=2
      %w:32 = load_constant 0:64, 4
      store_output %v
      emit_vertex
      store_output {}
      emit_vertex)",
                                                second_vertex));
    ir::Shader fragment = ir::parse("%i:32 = load_shared 0\n%x:32 = load_input %i, %i\nstore_output %x");
    lower::move_varyings(geometry, fragment, std::array{&vertex});
    ir::validate(geometry);
    opt::simplify(fragment);
    const auto input = std::ranges::find(fragment.instrs, ir::Op::LoadInput, &ir::Instr::op);
    return std::string(input == fragment.instrs.end() ? "constant" : input->operand_count == 0 ? "flat" : "smooth");
  };
  EXPECT_EQ(reading("iadd 3, 4", "%v"), "constant");
  EXPECT_EQ(reading("load_constant 0:64, 0", "%v"), "flat");
  EXPECT_EQ(reading("load_constant 0:64, 0", "%w"), "smooth");
  EXPECT_EQ(reading("load_input", "%v"), "smooth");
}

TEST(NullExport, IsMadeOnlyByAShaderThatKills) {
  const auto exports = [](const std::string& body) {
    const Spirv spirv = glsl(Stage::Fragment, "#version 450\n" + body);
    const ProgramInput program = any_pipeline(Stage::Fragment, spirv);
    return compile_program(program, {.keep_assembly = true})[0].stats.listings.back().text.find("exp null") !=
           std::string::npos;
  };
  EXPECT_FALSE(exports("void main() {}"));
  EXPECT_TRUE(exports("void main() { if (gl_FragCoord.x < 4) discard; }"));
}

}  // namespace
}  // namespace fossilstat::builtin::tests
