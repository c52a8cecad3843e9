// Each algebraic rule is tried on shaders made from its own pattern, and must leave their results as they were.
#include "compiler/builtin/ir/rules.h"

#include <gtest/gtest.h>

#include <cctype>
#include <cmath>
#include <map>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/ir/rewriter.h"
#include "compiler/builtin/ir/tests/support.h"
#include "compiler/builtin/ir/text.h"
#include "compiler/builtin/ir/validate.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::ir {
namespace {

// Writes out a pattern with random widths and constants. Throws Error if they do not fit together.
class Instance {
 public:
  Instance(std::string_view pattern, std::mt19937_64& random) : random_(random), text_(pattern) {
    is_loose = take('~') || take('^');
    shader.info.float_mode.keep_denormals_32 = true;
    result = read(any_type(), false);
    b_.emit(Op::StoreOutput, no_type, {result});
    validate(shader);
  }

  // A loose rule is judged on ordinary numbers, where it may differ only by rounding.
  uint64_t bits_for(Type type, bool is_float) {
    if (!is_loose || !is_float) return awkward_bits(random_, type.bits);
    return encode_float(static_cast<double>(random_() % 32 + 1) / 8 * (random_() % 4 == 0 ? -1 : 1), type.bits);
  }

  std::vector<uint64_t> random_inputs() {
    std::vector<uint64_t> inputs;
    inputs.reserve(inputs_.size());
    for (const auto& [type, is_float] : inputs_) inputs.push_back(bits_for(type, is_float));
    return inputs;
  }

  Shader shader;
  Value result = no_value;
  bool is_loose = false;

 private:
  Type any_type() { return std::array{b1, b8, b16, b32, b32, b32, b64}[random_() % 7]; }

  bool take(char wanted) {
    text_ = trim(text_);
    if (!text_.starts_with(wanted)) return false;
    text_.remove_prefix(1);
    return true;
  }

  std::string_view take_word() {
    const std::string_view word = text_.substr(0, text_.find_first_of("(),@"));
    text_.remove_prefix(word.size());
    return word;
  }

  Value read(Type type, bool is_float) {
    const char kind = take('#') ? '#' : take('?') ? '?' : ' ';
    const std::string_view word = take_word();
    if (take('@')) type = scalar(parse_number<unsigned>(take_word()).value());
    if (is_float && type.bits < 16) throw Error("there is no such float");
    if (take('(')) return read_operation(find_op(word).value(), type);
    if (std::isalpha(word[0]) == 0) {
      const double number = parse_number<double>(word).value();
      if (word.find('.') == std::string_view::npos) return b_.constant(type, static_cast<int64_t>(number));
      if (type.bits < 16) throw Error("there is no such float");
      return b_.real(type, number);
    }
    const auto [known, is_new] = variables_.try_emplace(word[0], no_value);
    if (is_new) {
      known->second = kind == '#'   ? b_.constant(type, bits_for(type, is_float))
                      : kind == '?' ? b_.undef(type)
                                    : input(type, is_float);
    }
    return known->second;
  }

  // Some inputs have bits that are known to be clear, as the rules about ranges need.
  Value input(Type type, bool is_float) {
    // Two letters may stand for one value.
    const Value other = std::next(variables_.begin(), random_() % variables_.size())->second;
    if (random_() % 3 == 0 && other != no_value && b_.type(other) == type && b_[other].op == Op::LoadInput)
      return other;
    inputs_.emplace_back(type, is_float || (is_loose && type.bits >= 16));
    const Value value = b_.emit(Op::LoadInput, type, {}, {static_cast<uint32_t>(inputs_.size() - 1)});
    if (inputs_.back().second || type == b1 || random_() % 2 == 0) return value;
    return b_.alu(Op::And, value, b_.constant(type, awkward_bits(random_, type.bits)));
  }

  Value read_operation(Op op, Type type) {
    const ResultRule rule = info(op).result;
    const bool is_float = has_trait(op, trait::floating);
    if (is_float && type.bits < 16 && rule != ResultRule::Bool) throw Error("there is no such float");
    const Type data = op == Op::Pack32                                          ? b16
                      : rule == ResultRule::First || rule == ResultRule::Second ? type
                                                                                : any_type();
    std::vector<Value> operands;
    for (int i = 0; i < info(op).operands; ++i, take(',')) {
      const bool is_count = i == 1 && (op == Op::Shl || op == Op::IShr || op == Op::UShr || op == Op::Ldexp);
      const Type wanted = op == Op::Select && i == 0 ? b1 : is_count ? b32 : data;
      operands.push_back(read(wanted, is_float && !is_count && op != Op::I2F && op != Op::U2F));
    }
    take(')');
    if (rule == ResultRule::Given && type == b1) throw Error("nothing converts to a boolean");
    return b_.emit(op, type, operands, {0, 0, is_loose ? uint8_t{0} : flag::exact});
  }

  std::mt19937_64& random_;
  std::string_view text_;
  Builder b_{shader, {.simplify = false}};
  std::map<char, Value> variables_;
  std::vector<std::pair<Type, bool>> inputs_;
};

bool gives_float(const Shader& shader, Value value) {
  const Op op = shader[value].op;
  if (op == Op::Select)
    return gives_float(shader, shader.operand(value, 1)) || gives_float(shader, shader.operand(value, 2));
  return has_trait(op, trait::floating) && shader[value].type != b1 && op != Op::F2I && op != Op::F2U;
}

bool agrees(const Instance& instance, uint64_t expected, uint64_t found) {
  if (expected == found) return true;
  if (!gives_float(instance.shader, instance.result)) return false;
  const unsigned bits = instance.shader[instance.result].type.bits;
  const double x = decode_float(expected, bits);
  const double y = decode_float(found, bits);
  if (!instance.is_loose) return std::isnan(x) && std::isnan(y);
  return !std::isfinite(x) || std::fabs(x - y) <= (bits == 16 ? 0.02 : 1e-5) * std::max(1.0, std::fabs(x));
}

// Returns whether the optimiser changed the instance.
bool check_instance(Instance& instance) {
  const Shader simpler = Rewriter(instance.shader).run();
  validate(simpler);
  const std::string before = print(instance.shader);
  const std::string after = print(simpler);
  if (before.find("undef") != std::string::npos) return before != after;
  for (int trial = 0; trial < 12 && before != after; ++trial) {
    const std::vector<uint64_t> inputs = instance.random_inputs();
    const uint64_t expected = evaluate(instance.shader, inputs)[0];
    const uint64_t found = evaluate(simpler, inputs)[0];
    if (agrees(instance, expected, found)) continue;
    ADD_FAILURE() << before << after << "give " << expected << " and " << found << " for "
                  << testing::PrintToString(inputs);
    break;
  }
  return before != after;
}

TEST(Rules, EachKeepsTheResult) {
  for (const Rule& rule : algebraic_rules()) {
    // Vulkan defines a quotient's precision as that of this very rewrite.
    if (rule.pattern == "fdiv(a, b)") continue;
    SCOPED_TRACE(rule.pattern);
    std::mt19937_64 random(1);
    unsigned changed = 0;
    for (int attempt = 0; attempt < 20000 && changed < 40 && !HasFailure(); ++attempt) {
      std::optional<Instance> instance;
      try {
        instance.emplace(rule.pattern, random);
      } catch (const Error&) {
        continue;
      }
      changed += check_instance(*instance);
    }
    ASSERT_GT(changed, 0U);
  }
}

TEST(Ranges, HoldEveryValue) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 20000; ++trial) {
    Shader shader;
    Builder b(shader, {.simplify = false});
    const Type type = std::array{b8, b16, b32}[trial % 3];
    std::vector<Value> values = {b.emit(Op::LoadInput, type, {}), b.emit(Op::LoadInput, type, {}, {1})};
    for (int step = 0; step < 6; ++step) {
      const auto op = static_cast<Op>(static_cast<int>(Op::IAdd) +
                                      random() % (static_cast<int>(Op::UBfe) - static_cast<int>(Op::IAdd)));
      const Value x = values[random() % values.size()];
      const Value y =
          random() % 2 == 0 ? values[random() % values.size()] : b.constant(type, awkward_bits(random, type.bits));
      values.push_back(b.alu(op, x, op >= Op::Shl ? b.convert(Op::U2U, b32, y) : y));
    }
    for (const Value value : values) b.emit(Op::StoreOutput, no_type, {value});
    const std::vector<uint64_t> found =
        evaluate(shader, std::array{awkward_bits(random, type.bits), awkward_bits(random, type.bits)});
    for (size_t i = 0; i < values.size(); ++i) {
      ASSERT_LE(found[i], largest_value(shader, values[i])) << "output " << i << " of " << print(shader);
      ASSERT_EQ(found[i] & ~possible_bits(shader, values[i]), 0U) << "output " << i << " of " << print(shader);
    }
  }
}

void rebuild(Shader& shader) { shader = Rewriter(shader).run(); }

TEST(Rules, LooseOnesLeaveExactInstructionsAlone) {
  EXPECT_IR(rebuild, R"(
    %x:32 = load_input
    %a:32 = fadd %x, 0.0
    %b:32 = fadd %x, 0.0 exact
    %c:32 = fsqrt %x exact
    %d:32 = frcp %c
    store_output %a
    store_output %b
    store_output %d)",
            R"(
    %0:32 = load_input
    %1:32 = fadd %0, 0x0 exact
    %2:32 = fsqrt %0 exact
    %3:32 = frcp %2
    store_output %0
    store_output %1
    store_output %3)");
}

TEST(Rules, FindDirect3D9sMultiplication) {
  const auto product = [](const std::string& tested) {
    return after_pass(rebuild, R"(
      %x:32 = load_input
      %y:32 = load_input imm=1
      %z:32 = load_input imm=2
      %minus_y:32 = fneg %y
      %x_is_zero:1 = feq %x, 0.0
      %y_is_zero:1 = feq )" + tested +
                                   R"(, 0.0
      %a:32 = select %y_is_zero, 0.0, %x
      %b:32 = select %x_is_zero, 0.0, %minus_y
      %r:32 = fmul %a, %b)");
  };
  EXPECT_NE(product("%minus_y").find("fmulz %0, %3"), std::string::npos);
  EXPECT_EQ(product("%z").find("fmulz"), std::string::npos);
}

TEST(Rules, BooleansComeBackFromNumbers) {
  EXPECT_IR(rebuild, R"(
    %c:1 = load_input
    %n:32 = select %c, 1, 0
    %d:1 = ine %n, 0
    store_output %d)",
            R"(
    %0:1 = load_input
    %1:32 = select %0, 0x1, 0x0
    store_output %0)");
}

}  // namespace
}  // namespace fossilstat::builtin::ir
