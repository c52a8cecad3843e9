// Passes must leave a shader's results as they were.
#include <gtest/gtest.h>

#include <cmath>

#include "compiler/builtin/ir/builder.h"
#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/ir/ssa.h"
#include "compiler/builtin/ir/tests/support.h"
#include "compiler/builtin/ir/text.h"
#include "compiler/builtin/ir/validate.h"
#include "compiler/builtin/opt/expander.h"
#include "compiler/builtin/opt/opt.h"

namespace fossilstat::builtin::opt {
namespace {

using ir::Op;
using ir::Value;

// op(input 0, input 1 or a constant), expanded.
ir::Shader expanded(Op op, ir::Type result, ir::Type type, std::optional<uint64_t> second = {}) {
  ir::Shader shader;
  shader.info.float_mode.keep_denormals_32 = true;
  ir::Builder b(shader);
  const ir::Type second_type = op == Op::Shl || op == Op::IShr || op == Op::UShr ? ir::b32 : type;
  const std::array operands = {b.emit(Op::LoadInput, type, {}),
                               second ? b.constant(second_type, *second) : b.emit(Op::LoadInput, second_type, {}, {1})};
  b.emit(Op::StoreOutput, ir::no_type, {b.emit(op, result, ir::Values(operands).first(info(op).operands))});
  expand(shader);
  validate(shader);
  for (Value value = 0; value < shader.size(); ++value) {
    if (!has_trait(shader[value].op, ir::trait::arithmetic)) continue;
    EXPECT_FALSE(Expander::needs_expansion(shader[value].op, shader[value].type, shader[shader.operand(value, 0)].type))
        << print(shader);
  }
  return shader;
}

void check_integers(Op op, ir::Type type, std::mt19937_64& random, std::optional<uint64_t> second, int trials) {
  const ir::Shader shader = expanded(op, type, type, second);
  const ir::ResultRule rule = info(op).result;
  const unsigned bits = rule == ir::ResultRule::Bool ? 1 : rule == ir::ResultRule::Word ? 32 : type.bits;
  for (int trial = 0; trial < trials; ++trial) {
    const std::array inputs = {ir::awkward_bits(random, type.bits),
                               second.value_or(ir::awkward_bits(random, type.bits))};
    if (inputs[1] == 0 && op >= Op::UDiv && op <= Op::IMod) continue;
    ASSERT_EQ(evaluate(shader, inputs)[0], fold(op, bits, type.bits, inputs, true))
        << info(op).name << " of " << inputs[0] << " and " << inputs[1] << " in\n"
        << print(shader);
  }
}

TEST(Expand, IntegersOfEveryWidth) {
  std::mt19937_64 random(1);
  for (Op op = Op::IAdd; op <= Op::UGe; op = static_cast<Op>(static_cast<int>(op) + 1)) {
    if (op == Op::UBfe || op == Op::IBfe) continue;
    for (const ir::Type type : {ir::b8, ir::b16, ir::b32, ir::b64}) {
      check_integers(op, type, random, std::nullopt, 200);
      for (int constant = 0; constant < 60 && info(op).operands == 2; ++constant) {
        check_integers(op, type, random, ir::awkward_bits(random, type.bits), 30);
      }
    }
  }
}

TEST(Expand, ConversionsOfEveryWidth) {
  std::mt19937_64 random(2);
  for (const Op op : {Op::I2F, Op::U2F, Op::F2I, Op::F2U}) {
    const bool to_float = op == Op::I2F || op == Op::U2F;
    for (const ir::Type integer : {ir::b8, ir::b16, ir::b32, ir::b64}) {
      for (const ir::Type real : {ir::b16, ir::b32, ir::b64}) {
        const ir::Type to = to_float ? real : integer;
        const ir::Type from = to_float ? integer : real;
        const ir::Shader shader = expanded(op, to, from);
        for (int trial = 0; trial < 200; ++trial) {
          std::array inputs = {ir::awkward_bits(random, integer.bits), uint64_t{0}};
          // Out of the integer's range, the result is undefined.
          const double in_range = (op == Op::F2I ? static_cast<double>(ir::sign_extend(inputs[0], integer.bits))
                                                 : static_cast<double>(inputs[0])) *
                                  0.7;
          if (!to_float)
            inputs[0] = ir::encode_float(std::fabs(in_range) < 60000 || real != ir::b16 ? in_range : 1, real.bits);
          ASSERT_EQ(evaluate(shader, inputs)[0], fold(op, to.bits, from.bits, inputs, true))
              << inputs[0] << print(shader);
        }
      }
    }
  }
}

TEST(Expand, DoubleQuotientsAndRoots) {
  for (const Op op : {Op::FDiv, Op::FRcp, Op::FSqrt, Op::FRsq, Op::FSign}) {
    const ir::Shader shader = expanded(op, ir::b64, ir::b64);
    for (const double x : {0.0, 1.0, 3.0, 1e-200, 7e150, double{INFINITY}}) {
      const std::array inputs = {ir::encode_float(x, 64), ir::encode_float(-7, 64)};
      EXPECT_DOUBLE_EQ(ir::decode_float(evaluate(shader, inputs)[0], 64),
                       ir::decode_float(*fold(op, 64, 64, inputs, true), 64))
          << info(op).name << " of " << x;
    }
  }
}

// Nested ifs and counted loops with breaks and continues, over a few variables and a little memory.
class RandomShader {
 public:
  explicit RandomShader(unsigned seed) : random_(seed) {
    for (uint32_t i = 0; i < variable_count; ++i) {
      b_.set(b_.add_variable(ir::b32), i < 3 ? b_.emit(Op::LoadInput, ir::b32, {}, {i}) : b_.u32(random_() % 3));
    }
    statements(0, false);
    for (uint32_t i = 0; i < variable_count; ++i) b_.emit(Op::StoreOutput, ir::no_type, {b_.get(i)});
  }

  ir::Shader shader;

 private:
  static constexpr uint32_t variable_count = 6;

  Value term() { return random_() % 4 == 0 ? b_.u32(random_() % 5) : b_.get(random_() % variable_count); }

  Value combined(std::initializer_list<Op> ops) {
    const Value x = term();
    const Value y = term();
    return b_.alu(ops.begin()[random_() % ops.size()], x, y);
  }

  void statements(unsigned depth, bool in_loop) {
    for (unsigned count = 1 + random_() % 4; count > 0; --count) {
      const unsigned kind = random_() % (depth < 4 ? 10 : 6);
      if (kind == 0) {
        b_.emit(Op::StoreOutput, ir::no_type, {term()});
      } else if (kind < 4) {
        const Value value = combined({Op::IAdd, Op::ISub, Op::IMul, Op::Xor, Op::And, Op::Shl, Op::UMin});
        b_.set(random_() % variable_count, value);
      } else if (kind < 6) {
        accesses();
      } else if (kind < 9) {
        branch(depth, in_loop);
      } else {
        loop(depth);
      }
    }
  }

  // A few loads and stores that are near each other, and often overlap others.
  void accesses() {
    const Value row = b_.alu(Op::And, term(), b_.u32(1));
    const Value column = b_.alu(Op::And, term(), b_.u32(3));
    const unsigned store_odds = random_() % 3;
    for (unsigned count = 1 + random_() % 4; count > 0; --count) {
      const Value index = b_.alu(Op::IAdd, b_.alu(Op::IAdd, row, b_.u32(random_() % 4)), column);
      const Value address = b_.alu(Op::Shl, index, b_.u32(2));
      if (random_() % 2 < store_odds) {
        b_.emit(Op::StoreShared, ir::no_type, {address, term()});
      } else {
        b_.set(random_() % variable_count, b_.emit(Op::LoadShared, ir::b32, {address}));
      }
    }
  }

  void branch(unsigned depth, bool in_loop) {
    b_.begin_if(combined({Op::ULt, Op::IEq, Op::IGe}));
    for (const bool is_else : {false, true}) {
      if (is_else) b_.begin_else();
      if (random_() % 3 != 0) statements(depth + 1, in_loop);
      const unsigned ending = random_() % 8;
      if (in_loop && ending == 0) b_.break_loop();
      if (in_loop && ending == 1) b_.continue_loop();
    }
    b_.end_if();
  }

  void loop(unsigned depth) {
    const uint32_t counter = b_.add_variable(ir::b32);
    const Value limit = b_.alu(Op::And, term(), b_.u32(3));
    b_.set(counter, b_.u32(0));
    b_.begin_loop();
    b_.begin_if(b_.alu(Op::UGe, b_.get(counter), limit));
    b_.break_loop();
    b_.end_if();
    b_.set(random_() % variable_count, b_.get(counter));
    b_.set(counter, b_.alu(Op::IAdd, b_.get(counter), b_.u32(1)));
    statements(depth + 1, true);
    b_.end_loop();
  }

  std::mt19937 random_;
  ir::Builder b_{shader};
};

TEST(Passes, KeepTheResultsOfRandomShaders) {
  std::vector<Pass> all = {{"ssa", "", false, ir::build_ssa}};
  all.insert(all.end(), early_passes().begin(), early_passes().end());
  all.insert(all.end(), passes().begin(), passes().end());
  const std::vector<std::vector<uint64_t>> inputs = {{0, 0, 0}, {1, 2, 3}, {3, 3, 1}, {0xffffffff, 2, 7}};
  for (unsigned seed = 0; seed < 1500; ++seed) {
    const ir::Shader original = RandomShader(seed).shader;
    ir::Shader shader = original;
    for (size_t i = 0; i < all.size(); ++i) {
      if (all[i].optional && seed % 16 == i) continue;
      const ir::Shader before = shader;
      ASSERT_NO_THROW(all[i].run(shader); validate(shader)) << all[i].name << " of\n" << print(before);
      for (const std::vector<uint64_t>& input : inputs) {
        ASSERT_EQ(evaluate(shader, input), evaluate(original, input)) << all[i].name << " turns\n"
                                                                      << print(before) << "into\n"
                                                                      << print(shader);
      }
    }
  }
}

}  // namespace
}  // namespace fossilstat::builtin::opt
