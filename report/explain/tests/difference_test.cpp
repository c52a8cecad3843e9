#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "report/explain/first_difference.h"
#include "report/explain/profile.h"
#include "report/explain/renumbered_diff.h"

namespace fossilstat::explaining {
namespace {

// The changed lines, each with its mark.
std::string edits_of(std::string_view before, std::string_view after, Naming naming = Naming::ByRegister) {
  std::string text;
  for (const DiffLine& line : renumbered_diff(before, after, naming)) {
    if (line.edit != Edit::Kept)
      text += edit_mark(line.edit) + (line.edit == Edit::Added ? line.text.after : line.text.before) + '\n';
  }
  return text;
}

TEST(ListingSyntax, FindsTheMnemonicInEachCompilersAssembly) {
  const std::pair<std::string_view, std::string_view> lines[] = {
      {"\tv_add_f32_e32 v0, s1, v2       ; 06000401", "v_add_f32_e32"},
      {"\t v1: %12:v[0],  s1: %0:scc = v_add_f32 %3:s[1], %4:v[2]", "v_add_f32"},
      {"\ts_cbranch_scc0 %0:scc block:BB11", "s_cbranch_scc0"},
      {"(sy)(nop3) cmps.u.lt p0.x, 1, r0.y", "cmps.u.lt"},
      {" ur2 up0 = iadd3.x ur2 ur0 rZ    // delay=4 wt=000001", "iadd3.x"},
      {"@!p0 r1 = fadd r2 r3", "fadd"},
      {"@p0      bra L9", "bra"},
      {"(+f0.0) if(8)   JIP: LABEL0       UIP: LABEL1   { align1 1Q };", "if"},
      {"   a: c500803d0080f000       mov      du4, dr0", "mov"},
      {"BB3:", ""},
      {"BB3", ""},
      {"block.u 1 L3 [0] -> {", ""},
      {"} -> [2, 8]", ""},
      {"@in(r48.x)\tin0 (wrmask=0x7)", ""},
      {"; CL prog 21/1: 53 instr", ""},
      {"/* logical preds: BB0, / kind: uniform, */", ""},
      {"ACO shader stage: SW (CS), HW (COMPUTE_SHADER)", ""},
      {"Native code for unnamed CL shader", ""},
      {"                urb MsgDesc: 1 SIMD8 write mlen 5 rlen 0", ""}};
  Line line;
  for (const auto& [text, mnemonic] : lines) {
    read_line(text, Naming::ByRegister, line);
    EXPECT_EQ(line.mnemonic(), mnemonic) << text;
  }
}

TEST(ListingSyntax, AFoldedRunCountsInFull) {
  Vocabulary vocabulary;
  EXPECT_EQ(profile_of("\tv_mul_f32 v0, v0, v0\n\t(then repeated 15 times)\n\ts_endpgm\n", vocabulary).instructions,
            17);
}

TEST(RenumberedDiff, NumbersHashesAndCommentsAreNoDifference) {
  EXPECT_EQ(
      edits_of("source_blake3: {0x1}\nname: a\nblock b0:  // preds:\n32   %9 = @load (base=0)\n32 %10 = fneg %9.x",
               "source_blake3: {0x2}\nname: b\nblock b4: // preds: b3\n32 %100 = @load (base=0)\n32  %7 = fneg %100.x",
               Naming::ByValue),
      "");
  EXPECT_EQ(edits_of("vec1 32 ssa_1 = phi block_2: ssa_3\nvec1 32 ssa_3 = ineg ssa_1",
                     "vec1 32 ssa_8 = phi block_5: ssa_2\nvec1 32 ssa_2 = ineg ssa_8", Naming::ByValue),
            "");
  EXPECT_EQ(edits_of(" s2: %8:s[2-3] = p_init\n v1: %9:v[0] = v_foo %8:s[2-3]",
                     " s2: %5:vcc = p_init\n v1: %6:v[7] = v_foo %5:vcc", Naming::ByValue),
            "");
  EXPECT_EQ(edits_of("s_load_dwordx2 s[4:5], s[0:1]\nv_mov_b32 v0, s5\nv_mov_b32 v0, v0\nbuffer_store v0, s4",
                     "s_load_dwordx2 s[8:9], s[0:1]\nv_mov_b32 v3, s9\nv_mov_b32 v1, v3\nbuffer_store v1, s8"),
            "");
  EXPECT_EQ(edits_of("mov r1.y, 1\nstib r1.y\nsam (f32)(xy)r1.x, r0.x\nadd.f r2.x, r1.y, r1.x",
                     "mov r0.w, 1\nstib r0.w\nsam (f32)(xy)r3.w, r0.x\nadd.f r0.x, r4.x, r3.w"),
            "");
}

TEST(RenumberedDiff, AConstantCountsByItsBitsAlone) {
  const char* const before = "32 %1 = load_const (0x00000000)\n32 %2 = mov %1 (0x0)";
  EXPECT_EQ(edits_of(before, "32 %1 = load_const (0x00000000 = 0.000000)\n32 %2 = mov (kill)%1 (0.000000)"), "");
  EXPECT_NE(edits_of(before, "32 %1 = load_const (0x00000001 = 0.000000)\n32 %2 = mov %1 (0.000000)"), "");
}

TEST(RenumberedDiff, AWriteInOneArmDoesNotHideAValueFromTheOther) {
  const auto code = [](const char* scratch) {
    return fmt::format(
        "v_rcp v1, v0\ns_cbranch BB2\nv_sin {0}, v1\nexp mrt0 {0}\ns_branch BB3\nBB2:\nexp mrt1 v1\nBB3:", scratch);
  };
  EXPECT_EQ(edits_of(code("v1"), code("v2")), "");
}

TEST(RenumberedDiff, AnotherOperandIsADifference) {
  EXPECT_EQ(edits_of("%1 = a\n%2 = b\n%3 = fsub %1, %2\nstore %3", "%5 = a\n%6 = b\n%7 = fsub %6, %5\nstore %7"),
            "-%3 = fsub %1, %2\n+%3 = fsub %2, %1\n");
  EXPECT_EQ(edits_of("v_sin v1, v0\nv_cos v2, v0\nds_write v1, v2", "v_sin v2, v0\nv_cos v1, v0\nds_write v1, v2"),
            "-ds_write v1, v2\n+ds_write v2, v1\n");
  EXPECT_EQ(edits_of("s_load s[4:5], 0\nv_mov v0, s4", "s_load s[6:7], 0\nv_mov v0, s7"),
            "-v_mov v0, s4\n+v_mov v0, s5\n");
  EXPECT_NE(edits_of("BB1:\nnop\nBB2:\ns_branch BB1", "BB1:\nnop\nBB2:\ns_branch BB2"), "");
  EXPECT_NE(edits_of("%1 = fneg %0.x", "%1 = fneg %0.y"), "");
  EXPECT_NE(edits_of("%1:s1 = p_copy 1", "%1:s2 = p_copy 1"), "");
  EXPECT_NE(edits_of(" v1: %1:v[0] = p_copy 1", " v2: %1:v[0-1] = p_copy 1", Naming::ByValue), "");
  EXPECT_NE(edits_of("r0 = ld.b32 r1", "r0 = ld.b64 r1"), "");
}

TEST(RenumberedDiff, NewLinesUseTheOldNumbers) {
  EXPECT_EQ(edits_of("%1 = a\n%2 = b\n%3 = fmul %1, %2\n%4 = fadd %3, %1\nstore %4",
                     "%7 = a\n%8 = b\n%6 = const\n%9 = ffma %7, %8, %6\nstore %9"),
            "-%3 = fmul %1, %2\n-%4 = fadd %3, %1\n+%6' = const\n+%4 = ffma %1, %2, %6'\n");
}

// Lines that look alike without their numbers must still be paired with the right ones.
TEST(RenumberedDiff, FindsOneEditInARenumberedProgram) {
  constexpr size_t length = 300;
  std::mt19937 random(15);
  for (int round = 0; round < 20; ++round) {
    std::vector<std::array<size_t, 3>> program;  // an opcode and two operands
    for (size_t i = 0; i < length; ++i) program.push_back({random() % 3, random() % (i + 1), random() % (i + 1)});
    std::vector<size_t> names(length + 2);
    std::iota(names.begin(), names.end(), 0);
    const auto text = [&](size_t insert_at) {
      std::shuffle(names.begin(), names.end(), random);
      std::string out = fmt::format("%{} = input\n", names[0]);
      for (size_t i = 0; i < length; ++i) {
        if (i == insert_at) out += fmt::format("%{} = op0 %{}, %{}\n", names.back(), names[i], names[i]);
        out += fmt::format("%{} = op{} %{}, %{}\n", names[i + 1], program[i][0], names[program[i][1]],
                           names[program[i][2]]);
      }
      return out;
    };
    const std::string before = text(length);
    EXPECT_EQ(edits_of(before, text(length)), "");
    const size_t place = length / 2 + random() % (length / 2);
    EXPECT_EQ(std::ranges::count(edits_of(before, text(place)), '\n'), 1) << round;
    program[place][1] = (program[place][1] + 1) % place;
    EXPECT_EQ(std::ranges::count(edits_of(before, text(length)), '\n'), 2) << round;
  }
}

TEST(RenumberedDiff, KeepsEveryLineOfAnyText) {
  const std::vector<std::string> pieces = {"%", "%1", ":",  "v",  "v[",   "3",          "]",    " = ", "(",
                                           ")", "@",  "#",  "..", ".x",   "r0",         "_r1",  "BB",  " ",
                                           ",", "-",  "\n", "\n", "\xff", "4294967295", "block"};
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    Both<std::string> texts;
    for (const Side side : both_sides) {
      for (int i = 0; i < 60; ++i) texts[side] += pieces[random() % pieces.size()];
    }
    EXPECT_EQ(edits_of(texts.before, texts.before), "") << texts.before;
    const std::vector<DiffLine> lines = renumbered_diff(texts.before, texts.after, Naming::ByValue);
    EXPECT_EQ(lines.size() - std::ranges::count(lines, Edit::Added, &DiffLine::edit),
              renumbered_diff(texts.before, "", Naming::ByValue).size());
  }
}

TEST(FirstDifference, PassesOverListingsThatAreOnlyRenumbered) {
  const FirstDifference first = first_difference({{{"spirv", "a"}, {"nir", "%1 = b"}, {"aco", "c"}, {"asm", "d"}},
                                                  {{"spirv", "a"}, {"nir", "%2 = b"}, {"aco", "x"}, {"asm", "y"}}});
  EXPECT_EQ(first.listing, "aco");
  EXPECT_EQ(first.same, (std::vector<std::string>{"spirv", "nir"}));
  EXPECT_FALSE(first.is_numbering);
}

TEST(FirstDifference, SaysWhenOnlyRegistersOrNothingDiffer) {
  const Listings old = {{"nir", "%1 = b"}, {"asm", "code with sha1 12:\nmov v0, 1"}};
  const FirstDifference first = first_difference({old, {{"nir", "%2 = b"}, {"asm", "code with sha1 34:\nmov v1, 1"}}});
  EXPECT_EQ(first.listing, "asm");
  EXPECT_TRUE(first.is_numbering);
  EXPECT_EQ(first_difference({old, {{"nir", "%2 = b"}, {"asm", "code with sha1 34:\nmov v0, 1"}}}).listing, "");
}

TEST(FirstDifference, NamesANewPassButNotAnotherBackEnd) {
  const Listings old = {{"ssa", "shader\na"}, {"sink", "shader\na"}, {"asm", "a"}};
  const Listings with_pass = {{"ssa", "shader\na"}, {"new", "shader\nb"}, {"sink", "shader\nb"}, {"asm", "b"}};
  EXPECT_EQ(first_difference({old, with_pass}).listing, "new");
  EXPECT_EQ(first_difference({with_pass, old}).listing, "new");
  const FirstDifference first = first_difference(
      {{{"nir", "shader"}, {"aco", "BB0"}, {"asm", "a"}}, {{"nir", "shader"}, {"llvm", "define"}, {"asm", "b"}}});
  EXPECT_EQ(first.listing, "asm");
  EXPECT_EQ(first.unpaired, (std::vector<std::string>{"aco", "llvm"}));
}

}  // namespace
}  // namespace fossilstat::explaining
