#include "compiler/builtin/select/select.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/builtin/ir/rewriter.h"
#include "compiler/builtin/ir/text.h"
#include "compiler/builtin/mir/text.h"
#include "compiler/builtin/mir/validate.h"
#include "core/tests/support.h"

namespace fossilstat::builtin {
namespace {

// %s, %t and %u are scalar, and %v is below 64 and differs between lanes, as does %w.
ir::Shader parsed(std::string_view text) {
  return ir::parse(fmt::format(R"(shader compute 64x1x1
    %s:32 = arg workgroup_id.0
    %t:32 = arg workgroup_id.1
    %u:32 = arg workgroup_id.2
    %v:32 = arg local_invocation_id.0
    %w:32 = arg vertex_id.0
    %buffer:32x4 = vec %s, %t, %u, %s
    {})",
                               text));
}

mir::Program selected(std::string_view text) {
  mir::Program program = select_instructions(ir::Rewriter(parsed(text)).run());
  mir::validate(program);
  return program;
}

// The opcodes that compute %r, without those that only move registers.
std::string opcodes_for(std::string_view text) {
  const mir::Program program = selected(fmt::format("{}\nstore_shared %v, %r", text));
  std::string names;
  for (const mir::Instruction* instruction : program.body()) {
    if (instruction == program.body().front() || instruction == program.body().back() || instruction->is_copy())
      continue;
    (names += names.empty() ? "" : " ") += name_of(*instruction);
  }
  return names;
}

TEST(Select, UsesTheScalarUnitWhereLanesAgree) {
  EXPECT_EQ(opcodes_for("%r:32 = iadd %s, %t"), "s_add_i32");
  EXPECT_EQ(opcodes_for("%r:32 = iadd %s, %v"), "v_add_nc_u32");
  EXPECT_EQ(opcodes_for("%r:32 = fadd %s, %t"), "v_add_f32");
  EXPECT_EQ(opcodes_for("%r:32 = load_buffer %buffer, %s reorder"), "s_buffer_load_dword");
  EXPECT_EQ(opcodes_for("%r:32 = load_buffer %buffer, %v reorder"), "buffer_load_dword");
  EXPECT_EQ(opcodes_for("%r:32 = load_buffer %buffer, %s"), "buffer_load_dword");
}

TEST(Select, AvoidsTheSlowMultiplier) {
  EXPECT_EQ(opcodes_for("%r:32 = imul %v, 100"), "v_mul_u32_u24");
  EXPECT_EQ(opcodes_for("%r:32 = imul %w, 17"), "v_lshl_add_u32");
  EXPECT_EQ(opcodes_for("%r:32 = imul %w, 100"), "v_mul_lo_u32");
  EXPECT_EQ(opcodes_for("%d:32 = sdot4 %s, %t, 0\n%r:32 = iadd %d, %u"), "v_dot4_i32_i8");
}

TEST(Select, ExchangesWithinHalfAWaveDirectly) {
  const auto exchange = [](int mask) {
    return opcodes_for(
        fmt::format("%lane:32 = lane_index\n%other:32 = xor %lane, {}\n%r:32 = shuffle %w, %other", mask));
  };
  EXPECT_EQ(exchange(15), "v_mov_b32");
  EXPECT_EQ(exchange(31), "v_permlanex16_b32");
  EXPECT_CONTAINS(exchange(32), "p_shuffle");
}

TEST(Select, CarriesThroughWideSums) {
  EXPECT_EQ(opcodes_for("%x:64 = pack64 %s, %t\n%r:64 = iadd %x, 1:64"), "s_add_u32 s_addc_u32");
  EXPECT_EQ(opcodes_for("%x:64 = pack64 %v, %t\n%r:64 = iadd %x, 1:64"), "v_add_co_u32 v_add_co_ci_u32");
  EXPECT_EQ(opcodes_for("%c:1 = ult %w, %s\n%bit:32 = select %c, 1, 0\n%r:32 = iadd %w, %bit"),
            "v_cmp_lt_u32 v_add_co_ci_u32");
}

TEST(Select, InvertsAFloatComparisonWithItsNans) {
  EXPECT_EQ(opcodes_for("%c:1 = flt %w, %s\n%d:1 = not %c\n%r:64 = ballot %d"), "v_cmp_nlt_f32 s_and_b64");
}

TEST(Select, ComparesOnceWhileSccLasts) {
  EXPECT_EQ(opcodes_for("%c:1 = ult %s, %t\n%x:32 = select %c, %u, 1\n%y:32 = select %c, 2, %u\n%r:32x2 = vec %x, %y"),
            "s_cmp_lt_u32 s_cselect_b32 s_cselect_b32");
}

TEST(Select, KeepsToTwoScalarSources) {
  EXPECT_CONTAINS(mir::to_text(selected("%r:32 = ffma %s, %t, %u\nstore_shared %v, %r")), ":v1 = p_copy %3");
}

TEST(Select, FoldsAnOffsetOnlyWhereTheSumIsTheSame) {
  const auto load = [](std::string_view sum) {
    return mir::to_text(
        selected(fmt::format("%at:32 = {}\n%r:32 = load_buffer %buffer, %at reorder\nstore_shared %v, %r", sum)));
  };
  EXPECT_CONTAINS(load("iadd %w, 64"), "offset=64");
  EXPECT_CONTAINS(load("iadd %s, 64 no_wrap"), "offset=64");
  EXPECT_LACKS(load("iadd %s, 64"), "offset=64");
  EXPECT_LACKS(load("iadd %w, 0xfffffff0"), "offset=");
}

TEST(Select, SplitsSharedAccessesByAlignment) {
  EXPECT_EQ(opcodes_for("%r:32x2 = load_shared %w aux=8"), "ds_read_b64");
  EXPECT_EQ(opcodes_for("%r:32x2 = load_shared %w aux=4"), "ds_read2_b32");
}

TEST(Select, MergesDivergentBooleansAsMasks) {
  constexpr std::string_view merge = R"(
    %c:1 = ult {}, %t
    if %c
      %d:1 = ieq %s, %u
    else %d
    endif 0:1
    %p:1 = phi
    %r:32 = select %p, %s, %u)";
  EXPECT_CONTAINS(opcodes_for(fmt::format(merge, "%w")), "p_mask_phi v_cndmask_b32");
  EXPECT_CONTAINS(opcodes_for(fmt::format(merge, "%s")), "p_phi s_cselect_b32");
}

TEST(Select, GivesPhisAnOperandForTheWayOutOfAnEndlessLoop) {
  constexpr std::string_view endless = "loop\nstore_shared %v, %w\ncontinue\nendloop";
  const auto phi_operands = [](const std::string& text) {
    const mir::Program program = select_instructions(parsed(text));  // as left by a pass that removed the break
    mir::validate(program);
    const auto phi = std::ranges::find_if(program.body(), &mir::Instruction::is_phi);
    return phi == program.body().end() ? 0 : (*phi)->operands.size();
  };
  EXPECT_EQ(phi_operands(fmt::format("loop %s\n%i:32 = phi\nstore_shared %v, %i\n{}\nendloop", endless)), 2U);
  EXPECT_EQ(phi_operands(fmt::format(
                "%c:1 = ult %w, %t\nif %c\n%x:32 = iadd %v, %s\nelse %x\n{}\nendif\n%p:32 = phi\nstore_shared %v, %p",
                endless)),
            2U);
}

TEST(Select, NamesWhatTheHardwareLacks) {
  EXPECT_EQ(error_of([] { opcodes_for("%x:64 = pack64 %s, %t\n%r:64 = fexp2 %x"); }), "fexp2 of 64-bit values");
}

}  // namespace
}  // namespace fossilstat::builtin
