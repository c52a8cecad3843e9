#include <span>

#include "compiler/builtin/proof/expressions.h"
#include "compiler/builtin/proof/tests/agreement.h"
#include "compiler/rdna/emulator/transfer.h"

// Every operation on every type, with operands in vector registers, in scalar registers, in both, and constant.
namespace fossilstat::builtin::proof {
namespace {

// Expressions of a, b and c, all of type T. BITS is its width, and V a vector of three.
struct Operation {
  std::string expression;
  std::string result = "T";
};
using Operations = std::vector<Operation>;

// clang-format off
const Operations any_number = {
    {"a + b"}, {"a - b"}, {"a * b"}, {"-a"}, {"min(a, b)"}, {"max(a, b)"}, {"clamp(a, min(b, c), max(b, c))"},
    {"min(min(a, b), c)"}, {"max(max(a, b), c)"}, {"a < b"}, {"a <= b"}, {"a > b"}, {"a >= b"}, {"a == b"}, {"a != b"},
    {"a < c ? b : c"}, {"bool(a)"}};
const Operations any_integer = {
    {"a & b"}, {"a | b"}, {"a ^ b"}, {"~a"}, {"a << (b & T(BITS - 1))"}, {"a >> (b & T(BITS - 1))"},
    {"a << (uint(b) & (BITS - 1))"}, {"a >> (uint64_t(b) & (BITS - 1))"}, {"a * b + c"}, {"a / DIVISOR"}};
const Operations unsigned_integers = {{"a % DIVISOR"}};
const Operations signed_integers = {
    {"abs(a)"}, {"sign(a)"}, {"NATURAL(a) % (NATURAL(b) | T(1))"}, {"srem(a, DIVISOR)"}};
const Operations words = {
    {"bitCount(a)"}, {"bitfieldReverse(a)"}, {"findLSB(a)"}, {"findMSB(a)"}, {"high_product(a, b)"},
    {"bitfieldExtract(a, OFFSET, COUNT)"}, {"bitfieldInsert(a, a * b, OFFSET, COUNT)"},
    {"bitfieldExtract(a, 0, 32 * int(b & 1))"}, {"bitfieldInsert(a, c, 0, 32 * int(b & 1))"},
    {"carry(uint(a), uint(b))"}, {"borrow(uint(a), uint(b))"}, {"unpack8(a).z"}, {"unpack16(a).y"},
    {"pack32(u8vec4(a, b, c, 7))"}, {"pack32(u16vec2(a, b))"}, {"pack64(uvec2(a, b))", "uint64_t"},
    {"unpackHalf2x16(uint(a) & 0xbfffbfffu | 0x04000400u).y", "float"}, {"unpackUnorm4x8(a).z", "float"},
    {"unpackSnorm4x8(a).y", "float"}, {"unpackUnorm2x16(a).y", "float"}, {"unpackSnorm2x16(a).x", "float"}};
const Operations exact_floats = {
    {"abs(a)"}, {"sign(a)"}, {"floor(a)"}, {"ceil(a)"}, {"trunc(a)"}, {"roundEven(a)"}, {"fract(a)"}, {"step(a, b)"},
    {"round(floor(a) + T(0.25))"}, {"whole_part(a) - T(2) * fraction(a)"}, {"mantissa(a)"}, {"exponent(a)", "int"},
    {"ldexp(a, int(b) / 16)"}, {"isnan(a)"}, {"isinf(a)"}, {"nmin(a, b)"}, {"nmax(a, b)"},
    {"nclamp(a, min(b, c), max(b, c))"}, {"clamp(a, T(0), T(1))"}};
// Remainders are taken of numbers that are never near a multiple of the divisor.
const Operations rounded_floats = {
    {"a / NONZERO(b)"}, {"T(1) / NONZERO(a)"}, {"sqrt(abs(a))"}, {"inversesqrt(abs(NONZERO(a)))"},
    {"fma(a, SMALL(b), c) / T(64)"}, {"mix(SMALL(a), SMALL(b), fract(c))"}, {"smoothstep(-abs(b) - T(1), T(1), a)"},
    {"mod(floor(a) + T(0.25), floor(b) + T(0.5))"}, {"frem(floor(a) + T(0.25), floor(b) + T(0.5))"},
    {"dot(P, Q)"}, {"length(P)"}, {"distance(P, Q)"}, {"normalize(P).y"}, {"cross(P, Q).x"}, {"reflect(P, Q).z"},
    {"refract(normalize(P), normalize(Q), T(0.5)).x"}, {"faceforward(P, V(a, 0, 0), V(b, 0, 0)).y"}};
const Operations transcendentals = {
    {"sin(SMALL(a) * T(3))"}, {"cos(SMALL(a) * T(3))"}, {"tan(SMALL(a))"}, {"asin(SMALL(a))"}, {"acos(SMALL(a))"},
    {"atan(a)"}, {"atan(NONZERO(a), b)"}, {"sinh(SMALL(a))"}, {"cosh(SMALL(a))"}, {"tanh(a / T(16))"},
    {"asinh(SMALL(a))"}, {"acosh(abs(a) + T(1.5))"}, {"atanh(SMALL(a) * T(0.75))"}, {"exp(SMALL(a))"},
    {"exp2(a / T(16))"}, {"log(abs(NONZERO(a)))"}, {"log2(abs(NONZERO(a)))"}, {"pow(abs(NONZERO(a)), SMALL(b))"},
    {"radians(a)"}, {"degrees(a)"}};
// Packing may round a tie either way, so the numbers keep clear of them.
const Operations packings = {
    {"packHalf2x16(floor(vec2(a, b) * 8) / 8 + 0.0625)", "uint"}, {"packUnorm4x8(CLEAR(vec4(a, b, c, -a), 255))", "uint"},
    {"packSnorm4x8(CLEAR(vec4(a, b, c, -a), 127))", "uint"}, {"packUnorm2x16(CLEAR(vec2(a, b), 65535))", "uint"},
    {"packSnorm2x16(CLEAR(vec2(a, b), 32767))", "uint"}, {"floatBitsToUint(a)", "uint"},
    {"quantize(floor(a * 8) / 8 * 1.0001)"}};
// clang-format on

constexpr std::string_view operation_helpers = R"(
#define DIVISOR (b == T(0) || b == T(-1) && T(-1) < T(0) ? T(3) : b)
#define NATURAL(x) ((x) & T(~0ul >> 65 - BITS))
#define OFFSET int(b & 31)
#define COUNT min(int(c & 31), 32 - OFFSET)
#define NONZERO(x) (x == T(0) ? T(7) : x)
#define SMALL(x) (x / (abs(x) + T(1)))
#define P V(SMALL(a), SMALL(b), 1)
#define Q V(0.5, SMALL(c), SMALL(a))
#define CLEAR(x, steps) ((floor(x / 32 * steps) + 0.25) / steps)
#if IS_FLOAT
spirv_instruction(id = 140) T frem(T a, T b);
spirv_instruction(id = 116) float quantize(float a);
spirv_instruction(set = "GLSL.std.450", id = 79) T nmin(T a, T b);
spirv_instruction(set = "GLSL.std.450", id = 80) T nmax(T a, T b);
spirv_instruction(set = "GLSL.std.450", id = 81) T nclamp(T a, T b, T c);
T whole_part(T a) { T whole; modf(a, whole); return whole; }
T fraction(T a) { T whole; return modf(a, whole); }
T mantissa(T a) { int power; return frexp(a, power); }
int exponent(T a) { int power; frexp(a, power); return power; }
#else
spirv_instruction(id = 138) T srem(T a, T b);
uint high_product(uint a, uint b) { uint high, low; umulExtended(a, b, high, low); return high ^ low; }
int high_product(int a, int b) { int high, low; imulExtended(a, b, high, low); return high ^ low; }
uint carry(uint a, uint b) { uint c; return uaddCarry(a, b, c) * 2 + c; }
uint borrow(uint a, uint b) { uint c; return usubBorrow(a, b, c) * 2 + c; }
#endif
)";

constexpr ValueType number_types[] = {{ValueType::Unsigned, 8},  {ValueType::Unsigned, 16}, {ValueType::Unsigned, 32},
                                      {ValueType::Unsigned, 64}, {ValueType::Signed, 8},    {ValueType::Signed, 16},
                                      {ValueType::Signed, 32},   {ValueType::Signed, 64},   {ValueType::Float, 16},
                                      {ValueType::Float, 32},    {ValueType::Float, 64}};

class OperationTest : public testing::TestWithParam<ValueType> {
 protected:
  // Lavapipe runs the first shader. The others work out the same results with operands in other places.
  void check(std::initializer_list<Operations> lists, double tolerance) {
    for (const Operations& list : lists) operations_.insert(operations_.end(), list.begin(), list.end());
    Scene scene = scene_with(64, "run(i, as[i], bs[i], cs[i]);");
    scene.tolerance = tolerance;
    Trial trial(lavapipe(), scene);
    EXPECT_TRUE(agrees(trial)) << legend();

    const std::string loop = "[[dont_unroll]] for (uint k = 0; k < 64; ++k) ";
    std::string constants = "if (i >= 12) run(i, as[i], bs[i], cs[i]);";
    for (unsigned k = 0; k < 12; ++k) {
      const auto operand = [&](unsigned which, bool is_constant) {
        return is_constant ? constant(scene.resources[0], 64 * which + k) : fmt::format("{}s[i]", "abc"[which]);
      };
      constants += fmt::format("if (i == {0}) run({0}, {1}, {2}, {3});", k, operand(0, k % 3 != 0),
                               operand(1, k % 3 != 1), operand(2, k % 3 != 1));
    }
    const std::tuple<const char*, unsigned, std::string> others[] = {
        {"uniform", 1, loop + "run(k, as[k], bs[k], cs[k]);"},
        {"mixed", 64,
         loop + "if (i == k) { if (k < 32) run(i, as[k], bs[i], cs[k]); else run(i, as[i], bs[k], cs[i]); }"},
        {"constant", 64, constants}};
    for (const auto& [name, invocations, body] : others) {
      const Scene other = scene_with(invocations, body);
      EXPECT_EQ(trial.check(compile_scene(other)), "") << "with " << name << " operands" << legend();
    }
  }

 private:
  Scene scene_with(unsigned invocations, const std::string& body) const {
    const ValueType type = GetParam();
    std::string members, statements;
    for (size_t i = 0; i < operations_.size(); ++i) {
      members += fmt::format("{} r{}[64];\n", operations_[i].result, i);
      statements += fmt::format("r{}[i] = {}({});\n", i, operations_[i].result, operations_[i].expression);
    }
    Scene scene = make_scene(std::array{compute_source(fmt::format(
        "#version 460\n#define T {}\n#define V {}\n#define BITS {}\n#define IS_FLOAT {:d}\n{}"
        "layout(local_size_x = {}) in;\n"
        "layout(binding = 0) readonly restrict buffer Operands {{ T as[64], bs[64], cs[64]; }};\n"
        "layout(binding = 1) restrict buffer Results {{ {} }};\n"
        "void run(uint i, T a, T b, T c) {{ {} }}\nvoid main() {{ uint i = gl_LocalInvocationIndex; {} }}\n",
        type.name(), ValueType{type.kind, type.bits, 3}.name(), type.bits, !type.is_integer(), operation_helpers,
        invocations, members, statements, body))});
    scene.workgroups = {1, 1, 1};
    return scene;
  }

  static std::string constant(const Resource& operands, unsigned index) {
    const Field& field = operands.fields[index];
    const uint64_t bits = emulator::read_number(std::span(operands.bytes).subspan(field.offset, field.bytes));
    if (field.kind == Field::Integer) return fmt::format("T({:#x}ul)", bits);
    return fmt::format("T({:.17e}lf)", real_value(bits, field.bytes));
  }

  std::string legend() const {
    std::string text = "\n";
    for (size_t i = 0; i < operations_.size(); ++i) text += fmt::format("r{}: {}; ", i, operations_[i].expression);
    return text;
  }

  Operations operations_;
};

class FloatTest : public OperationTest {};
class NarrowFloatTest : public OperationTest {};

TEST_P(OperationTest, Exact) {
  const ValueType type = GetParam();
  const Operations none;
  if (!type.is_integer()) return check({any_number, exact_floats, type.bits == 32 ? packings : none}, 0);
  check({any_number, any_integer, type.kind == ValueType::Signed ? signed_integers : unsigned_integers,
         type.bits == 32 ? words : none},
        1);
}

TEST_P(OperationTest, Conversions) {
  const ValueType from = GetParam();
  Operations conversions;
  for (const ValueType to : number_types) {
    const bool may_overflow = from.is_integer() && from.bits >= 16 && to == ValueType{ValueType::Float, 16};
    const bool may_be_negative = !from.is_integer() && to.kind == ValueType::Unsigned;
    conversions.push_back({may_overflow ? "a >> BITS - 15" : may_be_negative ? "abs(a)" : "a", to.name()});
    if (from.bits >= 32 && !from.is_integer() && to.bits >= 32 && to.is_integer())
      conversions.push_back(
          {fmt::format("{} * T(1ul << {})", may_be_negative ? "abs(a) * 2" : "a", to.bits - 8), to.name()});
  }
  check({conversions}, 1);
}

// Vulkan asks no more of a double than of a float.
TEST_P(FloatTest, Rounded) { check({rounded_floats}, GetParam().bits == 64 ? 0x1p32 : 8); }

TEST_P(NarrowFloatTest, Transcendental) { check({transcendentals}, GetParam().bits == 16 ? 8 : 4096); }

std::string name_of_type(const testing::TestParamInfo<ValueType>& info) { return info.param.name(); }
INSTANTIATE_TEST_SUITE_P(, OperationTest, testing::ValuesIn(number_types), name_of_type);
INSTANTIATE_TEST_SUITE_P(, FloatTest, testing::ValuesIn(number_types + 8, number_types + 11), name_of_type);
INSTANTIATE_TEST_SUITE_P(, NarrowFloatTest, testing::ValuesIn(number_types + 8, number_types + 10), name_of_type);

class SubgroupTest : public testing::TestWithParam<ValueType> {};

TEST_P(SubgroupTest, AgreesWithAModelOfEachWaveSize) {
  const ValueType type = GetParam();
  const uint64_t highest = ~uint64_t{0} >> (64 - type.bits + (type.kind == ValueType::Signed));
  const std::string bounds = type.is_integer()
                                 ? fmt::format("#define HIGHEST T({:#x}ul)\n#define LOWEST ~HIGHEST\n", highest)
                                 : "#define HIGHEST T(1.0 / 0.0)\n#define LOWEST -HIGHEST\n";
  const std::string text = fmt::format("#version 460\n#define T {}\n#define IS_FLOAT {:d}\n{}{}", type.name(),
                                       !type.is_integer(), bounds, read_file(shader_folder() / "subgroup_values.glsl"));
  Source source = compute_source(text);
  EXPECT_TRUE(agrees(make_scene(std::array{source})));
  // The expansions differ by the width of a value and not by its sign, and not in the optional passes.
  if (type.kind == ValueType::Signed || type.bits < 32) return;
  source.lanes = 32;
  Trial narrow(lavapipe(), make_scene(std::array{source}));
  EXPECT_EQ(narrow.check(Variation{}), "");
}
INSTANTIATE_TEST_SUITE_P(, SubgroupTest, testing::ValuesIn(number_types), name_of_type);

}  // namespace
}  // namespace fossilstat::builtin::proof
