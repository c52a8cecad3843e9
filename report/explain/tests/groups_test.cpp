#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "core/tests/support.h"
#include "report/explain/render.h"
#include "report/tests/runs.h"

namespace fossilstat {
namespace {

using Titles = std::vector<std::string>;

// Two runs of made-up shaders, each of whose assembly is given with '|' between its lines.
class Explain : public ::testing::Test {
 protected:
  void add(Both<std::string> code, Both<uint64_t> spills = {}) {
    for (const Side side : both_sides) {
      std::ranges::replace(code[side], '|', '\n');
      std::vector<Statistic> statistics =
          instructions(std::ranges::count(code[side], '\n') + 1, side == Side::Before ? 1 : 2);
      statistics.push_back({"Spilled VGPRs", spills[side]});
      pipelines_[side].push_back({code_.size() + 1, statistics});
    }
    code_.push_back(std::move(code));
  }

  // "2: only registers differ"
  Titles titles(size_t limit = 8) {
    comparison_ = compare_runs(pipelines_.before, pipelines_.after);
    const ListingSource source = [&](const Comparison&, std::span<const Shader* const> shaders, Side side, Detail,
                                     const ShaderListingSink& sink) {
      for (size_t i = shaders.size(); i-- > 0;) {
        const std::string& code = code_[shaders[i]->hash - 1][side];
        Listings listings;
        if (!code.empty()) listings.push_back({"asm", code});
        sink(i, listings, code.empty() ? "it crashed" : "");
      }
    };
    explanation_ = explain(comparison_, source, limit);
    Titles titles;
    std::multiset<const Shader*> members;
    for (const ExplainedGroup& group : explanation_.groups) {
      titles.push_back(std::to_string(group.shaders.size()) + ": " + group.title);
      members.insert(group.shaders.begin(), group.shaders.end());
    }
    EXPECT_EQ(members.size(), code_.size());
    for (const Shader& shader : comparison_.shaders) EXPECT_EQ(members.count(&shader), 1U);
    return titles;
  }

  std::string title_of(Both<std::string> code, Both<uint64_t> spills = {}) {
    code_.clear();
    pipelines_ = {};
    add(std::move(code), spills);
    return titles().at(0).substr(3);
  }

  std::vector<Both<std::string>> code_;
  Both<std::vector<TestPipeline>> pipelines_;
  Comparison comparison_;
  Explanation explanation_;
};

TEST_F(Explain, NamesEachKindOfChange) {
  EXPECT_EQ(title_of({"v_mul_f32_e32 v0|v_add_f32_e64 v0", "v_fma_f32 v0"}), "v_mul_f32 + v_add_f32 became v_fma_f32");
  EXPECT_EQ(title_of({"v_cmp_lt_f32 v0", "v_cmp_ge_f32 v0"}), "v_cmp_lt_f32 became v_cmp_ge_f32");
  EXPECT_EQ(title_of({"(rpt2)mul.f r0.x|end", "mul.f r0.x|end"}), "fewer mul.f");
  EXPECT_EQ(title_of({"a|a|a|a", "BB1:|a|s_cbranch_scc0 BB1"}), "a loop is no longer unrolled");
  EXPECT_EQ(title_of({"l1:|a|br p0.x, #l1", "a|a|a"}), "a loop is now unrolled");
  EXPECT_EQ(title_of({"BB1:|a|s_branch BB1|BB2:|a|s_branch BB2", "BB1:|BB2:|a|s_branch BB2|s_branch BB1"}),
            "a loop is no longer unrolled");
  EXPECT_EQ(title_of({"a", "s_cbranch_execz BB1|a|BB1:"}), "more s_cbranch_execz");
  EXPECT_EQ(title_of({"a", "a|scratch_store_dword v0"}, {0, 1}), "more spilling or scratch memory");
  EXPECT_EQ(title_of({"a|b", "b|a"}), "same instructions in another order");
  EXPECT_EQ(title_of({"v_dual_mul_f32 v0 :: v_dual_add_f32 v1", "v_mul_f32 v0|v_add_f32 v1"}),
            "v_dual_mul_f32 + v_dual_add_f32 became v_mul_f32 + v_add_f32");
  EXPECT_EQ(title_of({"a v0, 1", "a v0, 2"}), "same instructions with other operands");
  EXPECT_EQ(title_of({"a v0, v1", "a v0, v1 clamp"}), "more clamp");
  EXPECT_EQ(title_of({"s_clause 1|a", "a"}), "fewer s_clause");
  EXPECT_EQ(title_of({"s_waitcnt vmcnt(0)|a", "s_waitcnt vmcnt(1)|a"}), "only waits and copies differ");
  EXPECT_EQ(title_of({"a v0 ; 7e000280", "a v1 ; 7e020280"}), "only registers differ");
  EXPECT_EQ(title_of({"a v0", "a v0"}), "the same instructions and registers, with other statistics");
  EXPECT_EQ(title_of({"a", ""}), "the compiler gives no assembly to compare");
  EXPECT_EQ(explanation_.problems, Titles{"it crashed"});
}

TEST_F(Explain, EachCauseIsOneGroupThroughNoiseAndWidths) {
  const Titles noise = {"s_waitcnt vmcnt(0)", "s_nop 0", "v_mov_b32 v0, v1", "s_clause 1", "s_xor_b32 s0, s1, s2"};
  std::mt19937 random(7);
  const auto add_noisy = [&](const std::string& before, const std::string& after) {
    Both<std::string> code{"s_endpgm", "s_endpgm"};
    for (size_t i = 1 + random() % 4; i > 0; --i) code = {code.before + '|' + before, code.after + '|' + after};
    for (size_t i = random() % 9; i > 0; --i)
      (random() % 3 == 0 ? code.before : code.after) += '|' + noise[random() % 5];
    add(code);
  };
  for (int i = 0; i < 300; ++i) {
    const std::string type = i % 5 == 0 ? "_f16" : "_f32";
    add_noisy("v_mul" + type + "_e32|v_add" + type + (i % 2 == 0 ? "_e32" : "_e64"),
              (i % 17 == 0 ? "v_fmac" : "v_fma") + type);
    if (i % 3 == 0) add_noisy("v_lshrrev_b32|v_and_b32", "v_bfe_u32");
    if (i % 30 == 0) add_noisy("s_lshr_b32|s_and_b32", "s_bfe_u32");
  }
  EXPECT_EQ(titles(),
            (Titles{"300: v_mul_f32 + v_add_f32 became v_fma_f32", "110: v_lshrrev_b32 + v_and_b32 became v_bfe_u32"}));
  Change sum;
  for (const ExplainedGroup& group : explanation_.groups) sum += group.totals[0];
  EXPECT_EQ(sum, comparison_.statistics[0].affected);
}

TEST_F(Explain, ARewriteOfFloatsAndOfIntegersIsOneGroup) {
  for (const std::string kind : {"lt_f32", "lt_f32", "lt_f32", "lt_f32", "lt_f32", "ge_f16", "eq_u32"})
    add({"v_cmp_" + kind, "v_cmpx_" + kind});
  add({"v_add3_u32", "v_add_u32|v_add_u32"});
  for (int i = 0; i < 2; ++i) add({"v_fma_f32", "v_mul_f32|v_add_f32"});
  EXPECT_EQ(titles(), (Titles{"7: v_cmp_lt_f32 became v_cmpx_lt_f32", "2: v_fma_f32 became v_mul_f32 + v_add_f32",
                              "1: v_add3_u32 became v_add_u32"}));
}

TEST_F(Explain, ASchedulersWaitsAndCopiesDoNotSplitItsGroup) {
  for (const char* more : {"", "|s_waitcnt", "|s_waitcnt|s_waitcnt", "|v_mov_b32 v0, v1"})
    add({"a|v_fma_f32", std::string("v_fmac_f32|a") + more});
  EXPECT_EQ(titles(), Titles{"4: same instructions in another order (waits, copies and encodings aside)"});
}

TEST_F(Explain, AnEncodingIsNoInstruction) {
  add({"1a85   fmul r0, r1|2a85   fadd r1, r0", "6a85   fadd r1, r0|3a85   fmul r0, r1"});
  add({"fadd   r1, r0|fmul r0, r1", "fmul r0, r1|fadd   r1, r0"});
  EXPECT_EQ(titles(), Titles{"2: same instructions in another order"});
}

TEST_F(Explain, TheExampleIsTheSmallestThatShowsTheChange) {
  add({"mul|add|x|x|x", "fma|x|x|x"});
  add({"mul|add|x", "fma|x"});
  add({"mul|add|x|x", "fma|x|x"});
  add({"mul", "x"});
  titles();
  EXPECT_EQ(explanation_.groups.at(0).example->hash, 2U);
}

TEST_F(Explain, WhatTheLimitLeavesIsOneLastGroup) {
  add({"v_mul_f32 v0, v1, v2|v_add_f32 v0, v0, v3|exp mrt0 v0", "v_fma_f32 v5, v1, v2, v3|exp mrt0 v5"});
  add({"x|v_mul_f32|v_add_f32|x", "x|v_fma_f32|x"});
  add({"a|b", "a"});
  add({"a|c|c|c", "a|c"});
  add({"a|d", "a|d|d"});
  titles(1);
  EXPECT_EQ(render_explanation(comparison_, explanation_, "explain", false),
            R"(5 of 5 shaders changed: Instrs -4 (-26.67%)

1. 2 shaders: v_mul_f32 + v_add_f32 became v_fma_f32
   Share:   Instrs -2 (50%)
   Mix:     v_add_f32 -2, v_fma_f32 +2, v_mul_f32 -2
   Example: app/0000000000000001/fs (3 -> 2 instructions), first differs in asm
     - v_mul_f32 v0, v1, v2
     - v_add_f32 v0, v0, v3
     + v_fma_f32 v0, v1, v2, v3
       exp mrt0 v0

2. 3 shaders: other changes
   Share:   Instrs -2 (50%)
   Mix:     c -2, b -1, d +1
   Example: app/0000000000000003/fs (2 -> 1 instruction), first differs in asm

For an example's whole diff:
  explain app/0000000000000001/fs
)");
  EXPECT_CONTAINS(render_explanation_json(comparison_, explanation_), R"("share_percent": 50.0)");
}

}  // namespace
}  // namespace fossilstat
