// The compiler and the emulator were written from one reading of the ISA. LLVM's code was not, so it shows where
// that reading is wrong.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "compiler/rdna/emulator/numbers.h"
#include "compiler/rdna/emulator/tests/kernel.h"

namespace fossilstat::rdna::emulator {
namespace {

using U = uint64_t;
using S = int64_t;

struct LlcCase {
  const char* body;  // makes the i64 %r of the i64 %a and %b. %x and %y are their low halves, %f and %g those as floats
  U (*expected)(U a, U b);
};

uint32_t lo(U value) { return value; }
int32_t slo(U value) { return static_cast<int32_t>(value); }
float real(U value) { return static_cast<float>(slo(value)); }

#define WIDEN "\n%r = zext i32 %w to i64"
#define WIDEN_FLOAT "\n%w = bitcast float %h to i32" WIDEN

const std::vector<LlcCase> llc_cases = {
    {"%r = add i64 %a, %b", [](U a, U b) { return a + b; }},
    {"%r = sub i64 %a, %b", [](U a, U b) { return a - b; }},
    {"%r = mul i64 %a, %b", [](U a, U b) { return a * b; }},
    {"%r = udiv i64 %a, %b", [](U a, U b) { return a / b; }},
    {"%r = srem i64 %a, %b", [](U a, U b) -> U { return S(a) % S(b); }},
    {"%s = and i64 %b, 63\n%r = ashr i64 %a, %s", [](U a, U b) -> U { return S(a) >> (b & 63); }},
    {"%c = icmp slt i64 %a, %b\n%r = select i1 %c, i64 %a, i64 %b", [](U a, U b) -> U { return std::min(S(a), S(b)); }},
    {"%r = call i64 @llvm.ctlz.i64(i64 %b, i1 0)", [](U, U b) -> U { return std::countl_zero(b); }},
    {"%r = call i64 @llvm.cttz.i64(i64 %a, i1 0)", [](U a, U) -> U { return std::countr_zero(a); }},
    {"%r = call i64 @llvm.ctpop.i64(i64 %a)", [](U a, U) -> U { return std::popcount(a); }},
    {"%r = call i64 @llvm.bswap.i64(i64 %a)", [](U a, U) -> U { return __builtin_bswap64(a); }},
    {"%w = sdiv i32 %x, %y" WIDEN, [](U a, U b) -> U { return lo(S(slo(a)) / slo(b)); }},
    {"%w = urem i32 %x, 7" WIDEN, [](U a, U) -> U { return lo(a) % 7; }},
    {"%w = call i32 @llvm.fshr.i32(i32 %x, i32 %x, i32 %y)" WIDEN,
     [](U a, U b) -> U { return std::rotr(lo(a), b & 31); }},
    {"%w = call i32 @llvm.sadd.sat.i32(i32 %x, i32 %y)" WIDEN,
     [](U a, U b) -> U { return lo(std::clamp<S>(S(slo(a)) + slo(b), INT32_MIN, INT32_MAX)); }},
    {"%s = shl i32 %x, 5\n%w = ashr i32 %s, 21" WIDEN, [](U a, U) -> U { return lo(slo(a << 5) >> 21); }},
    {"%p = ashr i32 %x, 8\n%q = ashr i32 %y, 24\n%m = mul i32 %p, %q\n%w = add i32 %m, %x" WIDEN,
     [](U a, U b) -> U { return lo(S(slo(a) >> 8) * (slo(b) >> 24) + a); }},
    {"%p = bitcast i32 %x to <4 x i8>\n%q = bitcast i32 %y to <4 x i8>\n%s = add <4 x i8> %p, %q\n%w = bitcast <4 x "
     "i8> %s to i32" WIDEN,
     [](U a, U b) -> U { return ((a & 0x7f7f7f7f) + (b & 0x7f7f7f7f)) ^ ((a ^ b) & 0x80808080); }},
    {"%p = bitcast i32 %x to <2 x i16>\n%q = bitcast i32 %y to <2 x i16>\n"
     "%t = shufflevector <2 x i16> %q, <2 x i16> undef, <2 x i32> <i32 1, i32 0>\n%s = sub <2 x i16> %p, %t\n%w = "
     "bitcast <2 x i16> %s to i32" WIDEN,
     [](U a, U b) -> U { return ((a - (b >> 16)) & 0xffff) | lo(((a >> 16) - b) << 16); }},
    {"%h = sitofp i64 %a to float" WIDEN_FLOAT, [](U a, U) -> U { return float_bits(static_cast<float>(S(a))); }},
    {"%n = fneg float %g\n%h = call float @llvm.fma.f32(float %f, float %n, float 3.0)" WIDEN_FLOAT,
     [](U a, U b) -> U { return float_bits(std::fmaf(real(a), -real(b), 3)); }},
    {"%m = fmul float %f, 1000.0\n%r = fptosi float %m to i64", [](U a, U) -> U { return S(real(a) * 1000); }},
    {"%d = uitofp i64 %a to double\n%r = bitcast double %d to i64",
     [](U a, U) { return std::bit_cast<U>(static_cast<double>(a)); }},
    {"%d = fpext float %f to double\n%m = fmul double %d, 1234.5\n%r = fptosi double %m to i64",
     [](U a, U) -> U { return S(real(a) * 1234.5); }},
    {"%m = fmul float %f, 0x3EB0000000000000\n%n = fptrunc float %m to half\n%s = fmul half %n, 3.0\n%h = fpext half "
     "%s to float" WIDEN_FLOAT,
     [](U a, U) -> U { return float_bits(half_value(half_bits(3 * half_value(half_bits(real(a) * 0x1p-20))))); }},
    {"%start = and i64 %a, 255\nbr label %loop\nloop:\n%n = phi i64 [%start, %0], [%next, %join]\n%r = phi i64 [0, "
     "%0], [%sum, %join]\n"
     "%end = icmp ult i64 %n, 2\nbr i1 %end, label %out, label %body\nbody:\n%odd = trunc i64 %n to i1\nbr i1 %odd, "
     "label %up, label %join\n"
     "up:\n%t = mul i64 %n, 3\n%u = add i64 %t, 1\nbr label %join\njoin:\n%v = phi i64 [%n, %body], [%u, %up]\n"
     "%next = lshr i64 %v, 1\n%sum = add i64 %r, %v\nbr label %loop\nout:",
     [](U a, U) {
       U sum = 0;
       for (U n = a & 255; n >= 2; n /= 2) sum += n = n % 2 != 0 ? 3 * n + 1 : n;
       return sum;
     }},
};
#undef WIDEN
#undef WIDEN_FLOAT

// The buffer holds 64 of %a, 64 of %b, then the results. Reading one lane's for all puts the work on the scalar unit.
std::string llc_module(const char* body, bool uniform) {
  return fmt::format(R"(
declare i64 @llvm.ctlz.i64(i64, i1)
declare i64 @llvm.cttz.i64(i64, i1)
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.bswap.i64(i64)
declare i32 @llvm.fshr.i32(i32, i32, i32)
declare i32 @llvm.sadd.sat.i32(i32, i32)
declare float @llvm.fma.f32(float, float, float)
define amdgpu_cs void @main(<4 x i32> inreg %descriptor, ptr addrspace(1) inreg noalias %buffer, i32 %lane) {{
  %pa = getelementptr i64, ptr addrspace(1) %buffer, i32 {}
  %pb = getelementptr i64, ptr addrspace(1) %pa, i32 64
  %a = load i64, ptr addrspace(1) %pa
  %b = load i64, ptr addrspace(1) %pb
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %f = sitofp i32 %x to float
  %g = sitofp i32 %y to float
  {}
  %index = add i32 %lane, 128
  %pr = getelementptr i64, ptr addrspace(1) %buffer, i32 %index
  store i64 %r, ptr addrspace(1) %pr
  ret void
}})",
                     uniform ? "0" : "%lane", body);
}

TEST(Emulator, RunsWhatLlvmCompiles) {
  std::mt19937_64 random(1);
  const auto operand = [&] {
    const S bits = static_cast<S>(random());
    return static_cast<U>(bits >> random() % 60);
  };
  for (const LlcCase& test : llc_cases) {
    for (const bool uniform : {false, true}) {
      const llvm::Assembled kernel = llvm::compile(llc_module(test.body, uniform));
      for (unsigned round = 0; round < (uniform ? 20 : 2); ++round) {
        std::vector<U> numbers(3 * max_lanes);
        for (unsigned i = 0; i < 2 * max_lanes; ++i) numbers[i] = operand() | (i >= max_lanes ? 2 : 0);
        std::vector<uint32_t> buffer(2 * numbers.size());
        std::memcpy(buffer.data(), numbers.data(), 4 * buffer.size());
        ASSERT_NO_THROW(buffer = run_kernel(kernel, buffer)) << test.body;
        std::memcpy(numbers.data(), buffer.data(), 4 * buffer.size());
        for (unsigned lane = 0; lane < max_lanes; ++lane) {
          const unsigned from = uniform ? 0 : lane;
          ASSERT_EQ(numbers[2 * max_lanes + lane], test.expected(numbers[from], numbers[max_lanes + from]))
              << test.body;
        }
      }
    }
  }
}

}  // namespace
}  // namespace fossilstat::rdna::emulator
