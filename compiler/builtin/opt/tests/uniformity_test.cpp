// The rewrites that keep work on the scalar unit, or spare it a second time.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compiler/builtin/ir/tests/support.h"
#include "compiler/builtin/opt/opt.h"

namespace fossilstat::builtin::opt {
namespace {

size_t count_after(void (*pass)(ir::Shader&), std::string_view text, std::string_view word) {
  const std::string result = '\n' + ir::after_pass(pass, text);
  size_t count = 0;
  for (size_t at = result.find(word); at != std::string::npos; at = result.find(word, at + 1)) ++count;
  return count;
}

TEST(ScalarBytes, WidensOnlyASharedLoadThatNothingChanges) {
  const auto widens = [](std::string_view offset, std::string_view flags) {
    const std::string text =
        fmt::format("%o:32 = {}\n%x:8 = load_buffer undef:32x4, %o {}\nstore_output %x", offset, flags);
    return count_after(widen_scalar_loads, text, ":32 = load_buffer") == 1;
  };
  EXPECT_TRUE(widens("load_constant 0:64, 0", "reorder"));
  EXPECT_FALSE(widens("load_constant 0:64, 0", ""));
  EXPECT_FALSE(widens("load_input", "reorder"));
}

TEST(ScalarBytes, NeighboursShareADword) {
  EXPECT_EQ(count_after(widen_scalar_loads, R"(
    %i:32 = load_constant 0:64, 0
    %o:32 = shl %i, 2
    %x:8 = load_buffer undef:32x4, %o imm=5 reorder
    %y:16 = load_buffer undef:32x4, %o imm=6 reorder
    store_output %x
    store_output %y)",
                        "load_buffer"),
            1);
}

TEST(UniformReductions, ALanesCopyOfAScalarIsThatScalar) {
  const auto reads = [](std::string_view value) {
    const std::string text =
        fmt::format("%u:32 = load_constant 0:64, 0\n%v:32 = {}\n%x:32 = read_first %v\nstore_output %x", value);
    return count_after(fold_uniform_reductions, text, "read_first");
  };
  EXPECT_EQ(reads("iadd %u, 1"), 0);
  EXPECT_EQ(reads("f2u %u"), 1);
  EXPECT_EQ(reads("load_input"), 1);
}

TEST(Simplify, JoinsNeighbouringIfsOnOneCondition) {
  const auto ifs = [](std::string_view between, std::string_view second) {
    return count_after(simplify,
                       fmt::format(R"(
      %c:1 = load_input
      %d:1 = load_input imm=1
      if %c
        %x:32 = load_shared 0
      else %x
      endif 0
      %p:32 = phi
      {}
      if {}
        store_shared 4, %p
      else
      endif)",
                                   between, second),
                       "\nif ");
  };
  EXPECT_EQ(ifs("", "%c"), 1);
  EXPECT_EQ(ifs("", "%d"), 2);
  EXPECT_EQ(ifs("barrier imm=3", "%c"), 2);
}

TEST(Simplify, ComputesAfterAnIfWhatBothArmsPass) {
  const auto phis = [](std::string_view step) {
    return count_after(simplify,
                       fmt::format(R"(
      %c:1 = load_input
      %i:32 = load_constant 0:64, 0
      if %c
        %x:32 = iadd %i, 1
        barrier
      else %x
        %y:32 = iadd %i, {}
      endif %y
      %p:32 = phi
      store_output %p)",
                                   step),
                       "phi");
  };
  EXPECT_EQ(phis("1"), 0);
  EXPECT_EQ(phis("2"), 1);
}

TEST(Simplify, SelectsByTheComparisonThatCameFirst) {
  const auto twice = [](ir::Shader& shader) {
    simplify(shader);
    simplify(shader);
  };
  const std::string_view text =
      "%x:32 = load_input\n%c:1 = ilt %x, 9\n%d:1 = {} %x, 9\n%s:32 = select %d, 3, 4\nstore_output %c\nstore_output "
      "%s";
  EXPECT_IR(twice, fmt::format(fmt::runtime(text), "ige"),
            "%0:32 = load_input\n%1:1 = ilt %0, 0x9\n%2:32 = select %1, 0x4, 0x3\nstore_output %1\nstore_output %2");
  EXPECT_IR_UNCHANGED(twice, fmt::format(fmt::runtime(text), "uge"));
}

TEST(ReuseLoads, LooksPastAStoreToAnotherOffset) {
  const auto loads = [](std::string_view store) {
    return count_after(reuse_loads,
                       fmt::format(R"(
      %p:32 = load_input
      %q:32 = load_input imm=1
      %d:32x4 = load_constant 0:64, 0
      %e:32x4 = load_constant 0:64, 16
      %x:32 = load_buffer %d, %p imm=8
      {}
      %y:32 = load_buffer %d, %p imm=8
      store_output %y)",
                                   store),
                       "load_buffer");
  };
  for (const char* apart : {"store_buffer %d, %p, %x imm=4", "store_buffer %d, %p, %x imm=12"})
    EXPECT_EQ(loads(apart), 1) << apart;
  for (const char* near :
       {"store_buffer %d, %p, %x imm=8", "store_buffer %d, %p, 1:8 imm=11", "store_buffer %d, %p, %d",
        "store_buffer %d, %q, %x", "store_buffer %e, %p, %x", "store_global 0:64, %x"})
    EXPECT_EQ(loads(near), 2) << near;
}

}  // namespace
}  // namespace fossilstat::builtin::opt
