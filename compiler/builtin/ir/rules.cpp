#include "compiler/builtin/ir/rules.h"

#include <algorithm>
#include <bit>
#include <cctype>

#include "compiler/builtin/ir/fold.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::ir {
namespace {

struct PatternNode {
  enum Kind : uint8_t { Operation, Variable, Integer, Real };
  Kind kind = Operation;
  Op op = Op::Count;  // What the matched instruction must be; Count for anything.
  uint8_t variable = 0;
  uint8_t bits = 0;
  std::array<uint16_t, 3> children{};
  int64_t integer = 0;
  std::array<uint64_t, 3> reals{};  // In 16, 32 and 64 bits.

  bool is_literal() const { return kind == Integer || kind == Real; }
  uint64_t literal(unsigned width) const { return kind == Integer ? integer & width_mask(width) : reals[width / 32]; }
};

struct CompiledRule {
  uint16_t pattern = 0;
  uint16_t replacement = 0;
  bool is_inexact = false;
  std::array<Op, 3> operand_ops{};  // Rejects most instructions before any matching.
  bool (*holds)(const Match&) = nullptr;
  bool changes_zero = false;
};

struct RuleSet {
  std::vector<PatternNode> nodes;
  std::array<std::vector<CompiledRule>, static_cast<size_t>(Op::Count)> by_op;

  RuleSet() {
    for (const Rule& rule : algebraic_rules()) {
      std::string_view pattern = rule.pattern;
      std::string_view replacement = rule.replacement;
      const bool is_inexact = take(pattern, '~');
      const bool changes_zero = take(pattern, '^');
      CompiledRule compiled{read(pattern), read(replacement), is_inexact, {Op::Count, Op::Count, Op::Count},
                            rule.holds,    changes_zero};
      const PatternNode& root = nodes[compiled.pattern];
      for (int i = 0; i < info(root.op).operands; ++i) compiled.operand_ops[i] = nodes[root.children[i]].op;
      by_op[static_cast<size_t>(root.op)].push_back(compiled);
    }
  }

  static bool take(std::string_view& text, char wanted) {
    text = trim(text);
    if (!text.starts_with(wanted)) return false;
    text.remove_prefix(1);
    return true;
  }

  static std::string_view take_word(std::string_view& text) {
    const std::string_view word = text.substr(0, text.find_first_of("(),@"));
    text.remove_prefix(word.size());
    return word;
  }

  uint16_t read(std::string_view& text) {
    PatternNode node;
    node.op = take(text, '#') ? Op::Const : take(text, '?') ? Op::Undef : Op::Count;
    const std::string_view word = take_word(text);
    if (take(text, '@')) node.bits = parse_number<uint8_t>(take_word(text)).value();
    if (take(text, '(')) {
      node.op = find_op(word).value();
      for (int i = 0; i < info(node.op).operands; ++i) {
        node.children[i] = read(text);
        if (!take(text, i + 1 < info(node.op).operands ? ',' : ')')) throw Error("a rule misuses {}", word);
      }
    } else if (std::isalpha(word[0]) != 0) {
      node.kind = PatternNode::Variable;
      node.variable = word[0] - 'a';
    } else {
      node.op = Op::Const;
      node.kind = word.find('.') == std::string_view::npos ? PatternNode::Integer : PatternNode::Real;
      const double number = parse_number<double>(word).value();
      node.integer = static_cast<int64_t>(number);
      node.reals = {encode_float(number, 16), encode_float(number, 32), encode_float(number, 64)};
    }
    nodes.push_back(node);
    return nodes.size() - 1;
  }
};

class Matcher {
 public:
  Matcher(const RuleSet& rules, Builder& builder, Type type)
      : nodes_(rules.nodes), b_(builder), match_{builder.shader(), type, {}} {}

  bool matches(const CompiledRule& rule, Values operands, bool swapped, bool is_exact) {
    const PatternNode& root = nodes_[rule.pattern];
    match_.values.fill(no_value);
    saw_exact_ = is_exact;
    return (root.bits == 0 || root.bits == match_.type.bits) && match_operands(root, operands, swapped) &&
           !(rule.is_inexact && saw_exact_) && (rule.holds == nullptr || rule.holds(match_));
  }

  Value replace(const CompiledRule& rule, uint8_t flags) {
    if (rule.changes_zero) {
      const PatternNode& root = nodes_[rule.replacement];
      std::array<Value, 3> operands{};
      for (int i = 0; i < info(root.op).operands; ++i) operands[i] = build(nodes_[root.children[i]], match_.type);
      return b_.emit(root.op, match_.type, Values(operands.data(), info(root.op).operands), {.flags = flags});
    }
    const bool was_exact = b_.exact;
    b_.exact = saw_exact_;
    const Value value = build(nodes_[rule.replacement], match_.type);
    b_.exact = was_exact;
    return value;
  }

 private:
  bool match_operands(const PatternNode& node, Values operands, bool swapped) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!match(nodes_[node.children[i]], operands[swapped ? 1 - i : i])) return false;
    }
    return true;
  }

  bool match(const PatternNode& node, Value value) {
    const Instr& instr = match_.shader[value];
    if ((node.op != Op::Count && node.op != instr.op) || (node.bits != 0 && node.bits != instr.type.bits)) return false;
    if (node.is_literal()) return instr.constant() == node.literal(instr.type.bits);
    if (node.kind == PatternNode::Variable) {
      Value& bound = match_.values[node.variable];
      if (bound == no_value) bound = value;
      return bound == value;
    }
    saw_exact_ |= (instr.flags & flag::exact) != 0;
    const auto before = match_.values;
    if (match_operands(node, match_.shader.operands(value), false)) return true;
    match_.values = before;
    return has_trait(node.op, trait::commutes) && match_operands(node, match_.shader.operands(value), true);
  }

  Value build(const PatternNode& node, Type wanted) {
    if (node.bits != 0) wanted = scalar(node.bits);
    if (node.kind == PatternNode::Variable) return match_.values[node.variable];
    if (node.is_literal()) return b_.constant(wanted, node.literal(wanted.bits));
    // A number takes the width of the operands beside it, so those are built first.
    std::array<Value, 3> operands = {no_value, no_value, no_value};
    Type shared = wanted;
    const bool counts_bits = node.op == Op::Shl || node.op == Op::IShr || node.op == Op::UShr;
    for (const bool literals : {false, true}) {
      for (int i = 0; i < info(node.op).operands; ++i) {
        const PatternNode& child = nodes_[node.children[i]];
        if (child.is_literal() != literals) continue;
        const Type own = node.op == Op::Select && i == 0 ? b1 : counts_bits && i == 1 ? b32 : no_type;
        operands[i] = build(child, own == no_type ? shared : own);
        if (own == no_type) shared = b_.type(operands[i]);
      }
    }
    if (info(node.op).result == ResultRule::Given) return b_.convert(node.op, wanted, operands[0]);
    return b_.alu(node.op, operands[0], operands[1], operands[2]);
  }

  const std::vector<PatternNode>& nodes_;
  Builder& b_;
  Match match_;
  bool saw_exact_ = false;
};

// op(c ? K1 : K2, K3) is c ? op(K1, K3) : op(K2, K3). This undoes the trips that booleans make through numbers.
Value fold_through_select(Builder& b, Op op, Type type, Values operands, uint8_t flags) {
  const Shader& shader = b.shader();
  const auto is_constant = [&](Value value) { return shader[value].op == Op::Const; };
  if (op == Op::Pack64 || operands.size() == 3 ||
      (operands.size() == 2 && !is_constant(operands[0]) && !is_constant(operands[1]))) {
    return no_value;
  }
  const size_t at = is_constant(operands[0]) ? operands.size() - 1 : 0;
  const Value select = operands[at];
  if (shader[select].op != Op::Select) return no_value;
  if (!is_constant(shader.operand(select, 1)) || !is_constant(shader.operand(select, 2))) return no_value;
  std::array<Value, 2> arms{};
  for (const unsigned arm : {0, 1}) {
    std::array<Value, 2> replaced = {operands.front(), operands.back()};
    replaced[at] = shader.operand(select, arm + 1);
    arms[arm] = b.emit(op, type, Values(replaced.data(), operands.size()), {0, 0, flags});
  }
  return b.select(shader.operand(select, 0), arms[0], arms[1]);
}

// op(c ? K1 : K2, c ? K3 : K4) is c ? op(K1, K3) : op(K2, K4).
Value fold_through_selects(Builder& b, Op op, Type type, Values operands, uint8_t flags) {
  const Shader& shader = b.shader();
  const Value condition = shader.operand(operands[0], 0);
  if (op == Op::Pack64 || operands.size() != 2 || shader.operand(operands[1], 0) != condition) return no_value;
  for (const Value select : operands) {
    if (!b.as_constant(shader.operand(select, 1)) || !b.as_constant(shader.operand(select, 2))) return no_value;
  }
  const auto arm = [&](unsigned index) {
    return b.emit(op, type, {shader.operand(operands[0], index), shader.operand(operands[1], index)}, {0, 0, flags});
  };
  const Value yes = arm(1);
  return b.select(condition, yes, arm(2));
}

// x != y ? a : b is x == y ? b : a, which saves a comparison if the latter was made first.
Value select_by_opposite(Builder& b, Values operands) {
  constexpr std::array<std::array<Op, 2>, 3> opposites = {{{Op::IEq, Op::INe}, {Op::ILt, Op::IGe}, {Op::ULt, Op::UGe}}};
  const Value condition = operands[0];
  for (const auto& [one, other] : opposites) {
    if (b[condition].op != one && b[condition].op != other) continue;
    const Value opposite = b.find_comparison(b[condition].op == one ? other : one, b.shader().operand(condition, 0),
                                             b.shader().operand(condition, 1));
    if (opposite < condition) return b.select(opposite, operands[2], operands[1]);
  }
  return no_value;
}

}  // namespace

Value apply_rules(Builder& builder, Op op, Type type, Values operands, uint8_t flags) {
  static const RuleSet rules;
  std::array<Op, 3> ops{};
  for (size_t i = 0; i < operands.size(); ++i) ops[i] = builder.shader()[operands[i]].op;
  if (ops[0] == Op::Select || ops[1] == Op::Select) {
    const Value folded =
        (ops[0] == ops[1] ? fold_through_selects : fold_through_select)(builder, op, type, operands, flags);
    if (folded != no_value) return folded;
  }
  const auto fits = [](Op wanted, Op found) { return wanted == Op::Count || wanted == found; };
  const bool commutes = has_trait(op, trait::commutes);
  const bool is_exact = (flags & flag::exact) != 0;
  Matcher matcher(rules, builder, type);
  for (const CompiledRule& rule : rules.by_op[static_cast<size_t>(op)]) {
    if (rule.changes_zero && is_exact && (flags & flag::either_zero) == 0) continue;
    const auto& wanted = rule.operand_ops;
    const bool straight = fits(wanted[0], ops[0]) && fits(wanted[1], ops[1]) && fits(wanted[2], ops[2]);
    const bool swapped = commutes && fits(wanted[0], ops[1]) && fits(wanted[1], ops[0]);
    if ((straight && matcher.matches(rule, operands, false, is_exact)) ||
        (swapped && matcher.matches(rule, operands, true, is_exact))) {
      return matcher.replace(rule, flags);
    }
  }
  return op == Op::Select ? select_by_opposite(builder, operands) : no_value;
}

}  // namespace fossilstat::builtin::ir
