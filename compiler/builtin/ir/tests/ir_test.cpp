#include <gtest/gtest.h>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/ir/rewriter.h"
#include "compiler/builtin/ir/ssa.h"
#include "compiler/builtin/ir/tests/support.h"
#include "compiler/builtin/ir/text.h"
#include "compiler/builtin/ir/validate.h"
#include "core/tests/support.h"

namespace fossilstat::builtin::ir {
namespace {

void renumber(Shader& shader) { shader = Rewriter(shader).run(); }

TEST(Text, PrintsWhatItParsed) {
  const std::string text = R"(shader compute 8x4x1 keep_denormals
%0:32 = arg local_invocation_id.1
loop 0x0, undef:64
  %1:32 = phi
  %2:64 = phi
  %3:1 = uge %1, %0
  if %3
    break %1
  else
  endif
  %4:32x4 = load_global %2 imm=16 aux=4 reorder
  %5:32 = extract %4 imm=3
  continue %5, 0x100000000:64
endloop
%6:32 = phi
store_shared %0, %6
)";
  const Shader shader = parse(text);
  validate(shader);
  EXPECT_EQ(print(shader), text);
}

TEST(Text, ErrorsNameTheLine) {
  EXPECT_EQ(error_of([] { parse("\n%a:32 = frob 1"); }), "line 2: 'frob' is not an operation");
  EXPECT_EQ(error_of([] { parse("%a:32 = not %b"); }), "line 1: %b is not defined");
  EXPECT_EQ(error_of([] { parse("break"); }), "line 1: no loop is open here");
  EXPECT_EQ(error_of([] { parse("loop"); }), "an if or a loop is not closed");
}

TEST(Validator, NamesTheBrokenRule) {
  const std::pair<const char*, const char*> cases[] = {
      {"%a:32 = iadd 1, 2:16", "an operand has the wrong width"},
      {"%a:16 = iadd 1, 2", "the result has the wrong width"},
      {"%a:32 = iadd 1", "wrong operand count"},
      {"if 1\nelse\nendif", "the condition is not a boolean"},
      {"if 1:1\n%a:32 = load_input\nelse\nendif\nstore_output %a", "an operand is out of scope"},
      {"if 1:1\nelse 1\nendif 2", "values and phis differ in number"},
      {"loop\nbreak\nbarrier\nendloop", "it follows a jump"},
      {"loop\nendloop", "a loop's body does not end in a jump"},
      {"%a:32 = phi", "a phi is not at a merge"},
      {"%a:32 = get", "a variable remains"},
  };
  for (const auto& broken : cases) EXPECT_CONTAINS(error_of([&] { validate(parse(broken.first)); }), broken.second);
}

TEST(Fold, ComputesWhatTheHardwareDoes) {
  struct Case {
    Op op;
    unsigned result_bits, bits;
    std::array<uint64_t, 3> operands;
    uint64_t expected;
  };
  const Case cases[] = {
      {Op::IDiv, 32, 32, {0x80000000, 0xffffffff}, 0x80000000},
      {Op::IRem, 8, 8, {0xf9, 3}, 0xff},
      {Op::IMod, 8, 8, {0xf9, 3}, 2},
      {Op::Shl, 32, 32, {1, 33}, 2},
      {Op::IShr, 16, 16, {0x8000, 15}, 0xffff},
      {Op::IBfe, 32, 32, {0x80, 4, 4}, 0xfffffff8},
      {Op::IFindMsb, 32, 32, {0xffffffff}, 0xffffffff},
      {Op::UMulHigh, 64, 64, {UINT64_MAX, UINT64_MAX}, UINT64_MAX - 1},
      {Op::SDot4, 32, 32, {0xff020080, 0x03040502, 1000}, 749},
      {Op::UDot4, 32, 32, {0xff020080, 0x03040502, 1000}, 2029},
      {Op::FMin, 32, 32, {0x7fc00000, 0x3f800000}, 0x3f800000},
      {Op::FMin, 32, 32, {0, 0x80000000}, 0x80000000},
      {Op::FSat, 32, 32, {0x7fc00000}, 0},
      {Op::FFract, 32, 32, {0xb0000000}, 0x3f7fffff},
      {Op::FMul, 32, 32, {0x00800000, 0x3f000000}, 0},  // A denormal, flushed.
      {Op::F2F, 16, 32, {0x477ff000}, 0x7c00},
      {Op::F2F, 16, 32, {0x3f801000}, 0x3c00},
      {Op::PackHalfRtz, 32, 32, {0x7f000000, 0x3f803fff}, 0x3c017bff},
      {Op::F2I, 32, 32, {0x7f000000}, 0x7fffffff},
      {Op::F2U, 32, 32, {0xbf800000}, 0},
      {Op::U2F, 32, 64, {0x1000001000000001}, 0x5d800001},
  };
  for (const Case& at : cases) {
    EXPECT_EQ(fold(at.op, at.result_bits, at.bits, at.operands, false), at.expected) << info(at.op).name;
  }
}

TEST(Fold, EveryHalfSurvivesADouble) {
  for (uint64_t half = 0; half <= 0x7c00; ++half) ASSERT_EQ(encode_float(decode_float(half, 16), 16), half);
}

TEST(Builder, FoldsConstantsAndTheIfsOnThem) {
  EXPECT_IR(renumber, R"(
    %a:32 = fmul 1.5, 2.0
    %c:1 = flt %a, 4.0
    if %c
      store_output %a
    else 1
      barrier
    endif 2
    %p:32 = phi
    store_output %p)",
            "store_output 0x40400000\nstore_output 0x1");
}

TEST(Builder, ReusesOnlyPureValuesThatAreInScope) {
  EXPECT_IR(renumber, R"(
    %x:32 = load_input
    %y:32 = load_shared %x
    %z:32 = load_shared %x
    %a:32 = imul %x, %y
    %c:1 = ult %x, %z
    if %c
      %b:32 = imul %y, %x
      %d:32 = not %b
    else
    endif
    %e:32 = not %a)",
            R"(
    %0:32 = load_input
    %1:32 = load_shared %0
    %2:32 = load_shared %0
    %3:32 = imul %0, %1
    %4:1 = ult %0, %2
    if %4
      %5:32 = not %3
    else
    endif
    %6:32 = not %3)");
}

TEST(Ssa, MakesPhisOfVariables) {
  EXPECT_IR(build_ssa, R"(
    %n:32 = load_input
    set 0
    loop
      %i:32 = get
      %done:1 = uge %i, %n
      if %done
        break
      else
      endif
      %next:32 = iadd %i, 1
      set %next
      continue
    endloop
    %last:32 = get
    store_output %last)",
            R"(
    %0:32 = load_input
    loop 0x0
      %1:32 = phi
      %2:1 = uge %1, %0
      if %2
        break %1
      else
      endif
      %3:32 = iadd %1, 0x1
      continue %3
    endloop
    %4:32 = phi
    store_output %4)");
}

TEST(Ssa, RefusesMillionsOfPhis) {
  Shader shader;
  Builder b(shader);
  const Value condition = b.emit(Op::LoadInput, b1, {});
  for (int depth = 0; depth < 1000; ++depth) b.begin_if(condition);
  for (int variable = 0; variable < 5000; ++variable) b.set(b.add_variable(b1), condition);
  for (int depth = 0; depth < 1000; ++depth) b.end_if();
  for (uint32_t variable = 0; variable < 5000; ++variable) b.get(variable);
  EXPECT_CONTAINS(error_of([&] { build_ssa(shader); }), "too large");
}

TEST(Ssa, CarriesAValueOutOfItsScope) {
  EXPECT_IR(build_ssa, R"(
    %c:1 = load_input
    if %c
      %v:32 = load_shared 0
    else
    endif
    store_output %v)",
            R"(
    %0:1 = load_input
    if %0
      %1:32 = load_shared 0x0
    else %1
    endif undef
    %2:32 = phi
    store_output %2)");
}

}  // namespace
}  // namespace fossilstat::builtin::ir
