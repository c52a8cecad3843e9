#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compiler/builtin/ir/tests/support.h"
#include "compiler/builtin/ir/text.h"
#include "compiler/builtin/opt/analysis.h"
#include "compiler/builtin/opt/opt.h"

namespace fossilstat::builtin::opt {
namespace {

TEST(Simplify, RemovesWhatNoEffectNeeds) {
  EXPECT_IR(simplify, R"(
    %x:32 = load_input
    %c:1 = ult %x, 7
    loop 0
      %i:32 = phi
      %v:32 = load_shared %i
      if %c
        break
      else
      endif
      continue %v
    endloop
    store_output %x)",
            "%0:32 = load_input\nstore_output %0");
}

TEST(Simplify, KnowsAConditionInsideItsArms) {
  EXPECT_IR(simplify, R"(
    %c:1 = load_input
    if %c
      %v:32 = select %c, 1, 2
      store_output %v
    else
    endif)",
            "%0:1 = load_input\nif %0\nstore_output 0x1\nelse\nendif");
}

TEST(Simplify, MakesIfsOfALoopThatRunsOnce) {
  EXPECT_IR(simplify, R"(
    %c:1 = load_input
    loop
      if %c
        break 1
      else
      endif
      barrier
      break 2
    endloop
    %p:32 = phi
    store_output %p)",
            R"(
    %0:1 = load_input
    if %0
    else 0x1
      barrier
    endif 0x2
    %1:32 = phi
    store_output %1)");
}

std::string counted_loop(std::string_view limit, std::string_view hint = "",
                         std::string_view body = "store_output %i") {
  return fmt::format(R"(
    %n:32 = load_input
    store_output %n
    loop 0 {}
      %i:32 = phi
      %done:1 = uge %i, {}
      if %done
        break
      else
      endif
      {}
      %next:32 = iadd %i, 1
      continue %next
    endloop)",
                     hint, limit, body);
}

bool keeps_loop(const std::string& text) { return ir::after_pass(unroll, text).find("loop") != std::string::npos; }

TEST(Unroll, WritesOutEachIteration) {
  EXPECT_IR(unroll, counted_loop("2"), "%0:32 = load_input\nstore_output %0\nstore_output 0x0\nstore_output 0x1");
}

TEST(Unroll, NeedsAKnownAndSmallCount) {
  EXPECT_IR_UNCHANGED(unroll, counted_loop("%n"));
  EXPECT_FALSE(keeps_loop(counted_loop("32")));
  EXPECT_IR_UNCHANGED(unroll, counted_loop("33"));
}

TEST(Unroll, DoesLessWhereIterationsCannotOverlap) {
  EXPECT_FALSE(keeps_loop(counted_loop("8", "", "barrier")));
  EXPECT_TRUE(keeps_loop(counted_loop("9", "", "barrier")));
  EXPECT_TRUE(keeps_loop(counted_loop("9", "", "%hit:1 = ieq %n, %i\nif %hit\nbreak\nelse\nendif\nstore_output %i")));
}

TEST(Unroll, MakesFewCopiesOfALoopThatStays) {
  const auto loops = [](std::string_view trips, std::string_view inner_bound) {
    const std::string inner = fmt::format(
        "loop 0\n%k:32 = phi\n%end:1 = uge %k, {}\nif %end\nbreak\nelse\nendif\nstore_output %k\n%k1:32 = iadd %k, "
        "1\ncontinue %k1\nendloop",
        inner_bound);
    const std::string text = ir::after_pass(unroll, counted_loop(trips, "aux=1", inner));
    size_t count = 0;
    for (size_t at = text.find("endloop"); at != std::string::npos; at = text.find("endloop", at + 1)) ++count;
    return count;
  };
  EXPECT_EQ(loops("3", "%n"), 3);
  EXPECT_EQ(loops("12", "%n"), 2);
  EXPECT_EQ(loops("12", "%i"), 0);
}

TEST(Unroll, FollowsHints) {
  EXPECT_FALSE(keeps_loop(counted_loop("100", "aux=1")));
  EXPECT_IR_UNCHANGED(unroll, counted_loop("2", "aux=2"));
}

TEST(Unroll, GoesFurtherToFreeAnArray) {
  EXPECT_FALSE(keeps_loop(counted_loop("64", "", "store_local %n, %i, 0, 64 aux=1")));
  EXPECT_TRUE(keeps_loop(counted_loop("64", "", "store_local %i, %n, 0, 64 aux=1")));
}

TEST(Unroll, MakesIfsOfOtherBreaks) {
  EXPECT_IR(unroll, counted_loop("1", "", "%hit:1 = ieq %n, %i\nif %hit\nbreak\nelse\nendif\nbarrier"), R"(
    %0:32 = load_input
    store_output %0
    %1:1 = ieq %0, 0x0
    if %1
    else
      barrier
    endif)");
}

TEST(IfConvert, SelectsBetweenShortArms) {
  EXPECT_IR(convert_ifs, R"(
    %c:1 = load_input
    %x:32 = load_input imm=1
    if %c
      %y:32 = frcp %x
      terminate 1:1
    else %y
    endif %x
    %p:32 = phi
    store_output %p)",
            R"(
    %0:1 = load_input
    %1:32 = load_input imm=1
    %2:32 = frcp %1
    terminate %0
    %3:1 = not %0
    %4:32 = select %0, %2, %1
    store_output %4)");
}

TEST(IfConvert, NeverSpeculatesAnAccessThatMayFault) {
  EXPECT_IR_UNCHANGED(convert_ifs, R"(
    %c:1 = load_input
    %address:64 = load_input imm=1
    if %c
      %y:32 = load_global %address reorder
    else %y
    endif 0
    %p:32 = phi
    store_output %p)");
}

TEST(IfConvert, FollowsHints) {
  EXPECT_IR_UNCHANGED(convert_ifs, "%c:1 = load_input\nif %c aux=2\nelse 1\nendif 0\n%p:32 = phi\nstore_output %p");
}

TEST(IfConvert, LeavesALongArm) {
  std::string text = "%c:1 = load_input\n%v0:32 = load_input imm=1\nif %c\n";
  for (int i = 0; i < 40; ++i) text += fmt::format("%v{}:32 = fexp2 %v{}\n", i + 1, i);
  EXPECT_IR_UNCHANGED(convert_ifs, text + "else %v40\nendif 0\n%p:32 = phi\nstore_output %p");
}

TEST(ReuseLoads, FreesLoadsFromWhatIsNeverWritten) {
  const auto is_free = [](std::string_view other) {
    const std::string text = fmt::format("%x:32 = load_buffer undef:32x4, 0\nstore_output %x\n{}", other);
    return ir::after_pass(reuse_loads, text).find("reorder") != std::string::npos;
  };
  EXPECT_TRUE(is_free("store_shared 0, %x"));
  EXPECT_TRUE(is_free("image_store undef:32x8, %x, 0"));
  EXPECT_FALSE(is_free("store_global 0:64, %x"));
  EXPECT_FALSE(is_free("barrier imm=4"));
  EXPECT_FALSE(is_free("%y:32 = load_global 0:64 coherent"));
}

TEST(ReuseLoads, ForwardsAStoreToSharedMemory) {
  EXPECT_IR(reuse_loads, "store_shared 8, 5\n%x:32 = load_shared 8\nstore_output %x",
            "store_shared 0x8, 0x5\nstore_output 0x5");
}

TEST(ReuseLoads, ReadsAgainWhatMayHaveChanged) {
  EXPECT_IR_UNCHANGED(reuse_loads, "store_shared 8, 5\nbarrier imm=3\n%x:32 = load_shared 8");
  EXPECT_IR_UNCHANGED(reuse_loads, "%x:32 = load_shared 8 coherent\n%y:32 = load_shared 8 coherent");
  EXPECT_IR_UNCHANGED(reuse_loads, "store_buffer undef:32x4, 8, 5\n%x:32 = load_buffer undef:32x4, 8");
  EXPECT_IR_UNCHANGED(reuse_loads,
                      "%x:32 = load_shared 8\nloop\n%y:32 = load_shared 8\nstore_shared %y, %x\ncontinue\nendloop");
}

TEST(ImageSizes, ComeFromTheDescriptor) {
  // 5000 by 300 texels and layers 2 to 9, seen from level 1.
  const auto size_at = [](uint32_t second_dword, uint64_t level) {
    ir::Shader shader =
        ir::parse(fmt::format(R"(
      %level:32 = load_input
      %image:32x8 = vec 0, {}, {}, 0x71000, 0x20009, 0, 0, 0
      %size:32x4 = image_size %image, %level imm={}
      %w:32 = extract %size
      %h:32 = extract %size imm=1
      %layers:32 = extract %size imm=2
      %levels:32 = extract %size imm=3
      store_output %w
      store_output %h
      store_output %layers
      store_output %levels)",
                              second_dword, 4999 >> 2 | 299 << 14, ir::ImageMode{ir::ImageDim::D2Array}.pack()));
    read_image_sizes(shader);
    return evaluate(shader, std::array{level});
  };
  EXPECT_EQ(size_at(3U << 30, 0), (std::vector<uint64_t>{2500, 150, 8, 7}));
  EXPECT_EQ(size_at(3U << 30, 9), (std::vector<uint64_t>{4, 1, 8, 7}));
  EXPECT_EQ(size_at(0, 0), (std::vector<uint64_t>{0, 0, 0, 0}));
}

TEST(UniformReductions, CountLanes) {
  const std::string sum =
      fmt::format("%r:32 = exclusive_scan 4 imm={}\nstore_output %r", static_cast<int>(ir::Op::IAdd));
  EXPECT_IR(fold_uniform_reductions, sum,
            "%0:64 = ballot 0x1:1\n%1:32 = count_below %0\n%2:32 = shl %1, 0x2\nstore_output %2");
}

TEST(UniformReductions, LeaveWhatDependsOnWhichLanesTakePart) {
  const auto text = [](std::string_view reduction, ir::Op applied) {
    return fmt::format("%x:32 = lane_index\n%r:32 = {} imm={}\nstore_output %r\nstore_output %x", reduction,
                       static_cast<int>(applied));
  };
  EXPECT_IR_UNCHANGED(fold_uniform_reductions, text("reduce %x aux=64", ir::Op::UMax));
  EXPECT_IR_UNCHANGED(fold_uniform_reductions, text("reduce 5 aux=4", ir::Op::IAdd));
  EXPECT_IR_UNCHANGED(fold_uniform_reductions, text("reduce 5 aux=64", ir::Op::Xor));
  EXPECT_IR_UNCHANGED(fold_uniform_reductions, text("exclusive_scan 5", ir::Op::UMax));
}

TEST(Offsets, EndInTheirConstant) {
  EXPECT_IR(
      [](ir::Shader& shader) {
        gather_offsets(shader);
        simplify(shader);
      },
      R"(
    %x:32 = load_input
    %y:32 = load_input imm=1
    %a:32 = iadd %x, 3
    %b:32 = iadd %a, %y
    %c:32 = shl %b, 2
    store_shared %c, 0)",
      R"(
    %0:32 = load_input
    %1:32 = load_input imm=1
    %2:32 = iadd %0, %1
    %3:32 = shl %2, 0x2
    %4:32 = iadd %3, 0xc
    store_shared %4, 0x0)");
}

TEST(Hoist, LeavesInALoopWhatChangesOrMayFault) {
  EXPECT_IR(hoist, R"(
    %x:64 = load_input
    loop
      %low:32 = low %x
      %a:32 = load_shared %low
      %b:32 = load_global %x reorder
      %c:32 = iadd %a, %b
      store_output %c
      continue
    endloop)",
            R"(
    %0:64 = load_input
    %1:32 = low %0
    loop
      %2:32 = load_shared %1
      %3:32 = load_global %0 reorder
      %4:32 = iadd %2, %3
      store_output %4
      continue
    endloop)");
}

TEST(Hoist, LeavesALoopThatRunsOnce) {
  EXPECT_IR_UNCHANGED(hoist, "%x:32 = load_input\nloop\n%y:32 = frcp %x\nstore_output %y\nbreak\nendloop");
}

TEST(Hoist, StopsBeforeItCostsAWave) {
  std::string text = "%x:32 = load_input\nloop\n";
  for (int i = 1; i <= 60; ++i) text += fmt::format("%v{0}:32 = xor %x, {0}\nstore_output %v{0}\n", i);
  const std::string after = ir::after_pass(hoist, text + "continue\nendloop");
  const size_t loop = after.find("loop");
  EXPECT_LT(after.find("xor %0, 0x8\n"), loop);
  EXPECT_GT(after.find("xor %0, 0x20\n"), loop);
}

TEST(Hoist, TakesFromAnIfWhatBothArmsComputeAndScalarLoads) {
  EXPECT_IR(hoist, R"(
    %c:1 = load_input
    %x:32 = load_input imm=1
    if %c
      %a:32 = frcp %x
      %b:32 = fsqrt %a
      store_output %b
    else
      %d:32 = frcp %x
      store_output %d
      %set:32 = arg descriptor_set.0
      %pointer:64 = pack64 %set, 0
      %e:32 = load_constant %pointer, 0
      store_output %e
    endif)",
            R"(
    %0:1 = load_input
    %1:32 = load_input imm=1
    %2:32 = frcp %1
    %3:32 = arg descriptor_set.0
    %4:64 = pack64 %3, 0x0
    %5:32 = load_constant %4, 0x0
    if %0
      %6:32 = fsqrt %2
      store_output %6
    else
      store_output %2
      store_output %5
    endif)");
}

TEST(Hoist, MarksALoadThatMayLieBelowItsNeighbour) {
  const auto is_marked = [](std::string_view before, std::string_view within) {
    const std::string text = fmt::format(R"(
      %set:32 = arg descriptor_set.0
      %pointer:64 = pack64 %set, 0
      %buffer:32x4 = load_constant %pointer, 0
      %i:32 = arg workgroup_id.0
      %c:1 = ine %i, 0
      {}
      if %c
        %below:32 = iadd %i, 0xfffffffc
        %y:32 = load_buffer %buffer, %below reorder
        store_output %y
        {}
      else
      endif)",
                                         before, within);
    return ir::after_pass(hoist, text).find("speculated") != std::string::npos;
  };
  const std::string_view neighbour = "%x:32 = load_buffer %buffer, %i reorder\nstore_output %x";
  EXPECT_TRUE(is_marked(neighbour, ""));
  EXPECT_FALSE(is_marked("", neighbour));
  EXPECT_FALSE(is_marked("", ""));
}

TEST(ReloadUniforms, OnlyWhereSgprsRunShort) {
  const auto read_twice = [](int uniforms) {
    std::string text;
    for (int i = 0; i < uniforms; ++i)
      text += fmt::format("%u{0}:32 = load_constant 0:64, {1}\nstore_output %u{0}\n", i, 4 * i);
    for (int i = 0; i < 200; ++i) text += "barrier\n";
    for (int i = 0; i < uniforms; ++i) text += fmt::format("store_output %u{}\n", i);
    return text;
  };
  EXPECT_IR_UNCHANGED(reload_uniforms, read_twice(60));
  EXPECT_TRUE(ir::after_pass(reload_uniforms, read_twice(100))
                  .ends_with("%199:32 = load_constant 0x0:64, 0x18c\nstore_output %199\n"));
}

TEST(Expand, DividesByMultiplying) {
  EXPECT_IR(expand, "%x:32 = load_input\n%q:32 = udiv %x, 3\nstore_output %q",
            "%0:32 = load_input\n%1:32 = umul_high %0, 0xaaaaaaab\n%2:32 = ushr %1, 0x1\nstore_output %2");
}

TEST(MergeAccesses, JoinsNeighbours) {
  EXPECT_IR(merge_accesses, R"(
    %x:32 = load_input
    %a:32 = load_shared %x imm=4
    %b:32 = load_shared %x
    store_scratch %x, %a
    store_scratch %x, %b imm=4)",
            R"(
    %0:32 = load_input
    %1:32x2 = load_shared %0
    %2:32 = extract %1 imm=1
    %3:32 = extract %1
    %4:32x2 = vec %2, %3
    store_scratch %0, %4)");
}

TEST(MergeAccesses, StopsAtWhatMayConflict) {
  for (const std::string_view between : {"store_shared 0, 1", "barrier imm=3", "%c:32 = atomic_shared 0, 1"}) {
    EXPECT_IR_UNCHANGED(merge_accesses, fmt::format(R"(
      %x:32 = load_input
      %a:32 = load_shared %x
      {}
      %b:32 = load_shared %x imm=4
      store_output %a
      store_output %b)",
                                                    between));
  }
  EXPECT_IR_UNCHANGED(merge_accesses, R"(
    %x:32 = load_input
    store_shared %x, 1
    %a:32 = load_shared 0
    store_shared %x, %a imm=4)");
}

TEST(MergeAccesses, JoinsEachOfTwoDistantLoadsOfAVector) {
  const auto load = [](char name) {
    return fmt::format(
        "%{0}0:32 = load_constant 0:64, 0\n%{0}1:32 = load_constant 0:64, 4\nstore_output %{0}0\nstore_output %{0}1\n",
        name);
  };
  std::string text = load('a');
  for (int i = 0; i < 400; ++i) text += "barrier\n";
  const std::string after = ir::after_pass(merge_accesses, text + load('b'));
  EXPECT_TRUE(after.starts_with("%0:32x2 = load_constant"));
  EXPECT_NE(after.find("%3:32x2 = load_constant"), std::string::npos);
}

TEST(MergeAccesses, KeepsALoadThatOnlyAPhiReads) {
  EXPECT_IR_UNCHANGED(merge_accesses, R"(
    %c:1 = load_input
    if %c
      %a:32 = load_shared 0
    else %a
    endif 0
    %p:32 = phi
    store_output %p)");
}

TEST(MergeAccesses, DropsUnreadChannels) {
  EXPECT_IR(merge_accesses, R"(
    %texel:32x4 = image_load undef:32x8, 0 imm=3840
    %blue:32 = extract %texel imm=2
    store_output %blue)",
            R"(
    %0:32 = image_load undef:32x8, 0x0 imm=1024
    %1:32x4 = vec undef, undef, %0, undef
    store_output %0)");
}

TEST(Sink, MovesAValueIntoTheArmThatUsesIt) {
  EXPECT_IR(sink, R"(
    %c:1 = arg front_face.0
    %x:32 = load_shared 0
    %y:32 = frcp %x
    if %c
      store_output %y
    else
    endif)",
            R"(
    %0:32 = load_shared 0x0
    %1:1 = arg front_face.0
    if %1
      %2:32 = frcp %0
      store_output %2
    else
    endif)");
}

TEST(Sink, InterpolatesForOneLinkOfAChainAtATime) {
  EXPECT_IR(sink, R"(
    %i:32 = load_shared 0
    %x:32 = interpolate %i, %i, %i
    %y:32 = interpolate %i, %i, %i imm=1
    %p:1 = feq %x, %i
    %q:1 = feq %y, %i
    %c:1 = and %p, %q
    store_output %c)",
            R"(
    %0:32 = load_shared 0x0
    %1:32 = interpolate %0, %0, %0
    %2:1 = feq %1, %0
    %3:32 = interpolate %0, %0, %0 imm=1
    %4:1 = feq %3, %0
    %5:1 = and %2, %4
    store_output %5)");
}

TEST(Sink, StaysOutOfLoopsAndKeepsQuadsWhole) {
  EXPECT_IR_UNCHANGED(sink, "%x:32 = load_shared 0\n%y:32 = frcp %x\nloop\nstore_output %y\nbreak\nendloop");
  EXPECT_IR_UNCHANGED(sink, R"(
    %x:32 = load_shared 0
    %y:32 = frcp %x
    %c:1 = is_helper
    if %c
      %d:32 = ddx_fine %y
      store_output %d
    else
    endif)");
}

// A letter for each value: Scalar, Uniform or Divergent.
std::string spread_of(std::string_view text) {
  const ir::Shader shader = ir::parse(text);
  const std::vector<Spread> spread = find_spread(shader);
  std::string letters;
  for (ir::Value value = 0; value < shader.size(); ++value) {
    if (shader[value].type != ir::no_type && shader[value].op != ir::Op::Const)
      letters += "SUD"[static_cast<int>(spread[value])];
  }
  return letters;
}

TEST(Divergence, FollowsOperands) {
  EXPECT_EQ(spread_of(R"(
    %group:32 = arg workgroup_id.0
    %lane:32 = lane_index
    %real:32 = u2f %group
    %sum:32 = iadd %group, %lane
    %first:32 = read_first %sum
    %twice:32 = shl %first, 1)"),
            "SDUDSS");
}

TEST(Divergence, AMergeFollowsItsCondition) {
  constexpr std::string_view merge = "%x:32 = {}\n%c:1 = ieq %x, 0\nif %c\nelse 1\nendif 2\n%p:32 = phi";
  EXPECT_EQ(spread_of(fmt::format(merge, "arg workgroup_id.0")), "SSS");
  EXPECT_EQ(spread_of(fmt::format(merge, "lane_index")), "DDD");
}

TEST(Divergence, ACounterIsDivergentOnlyAfterADivergentBreak) {
  EXPECT_EQ(spread_of(R"(
    %lane:32 = lane_index
    loop 0
      %i:32 = phi
      %done:1 = ieq %i, %lane
      if %done
        break %i
      else
      endif
      %next:32 = iadd %i, 1
      continue %next
    endloop
    %last:32 = phi)"),
            "DSDSD");
}

}  // namespace
}  // namespace fossilstat::builtin::opt
