#include "compiler/builtin/ir/text.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "compiler/builtin/ir/fold.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::ir {
namespace {

constexpr std::pair<uint8_t, std::string_view> flag_names[] = {{flag::exact, "exact"},
                                                               {flag::no_wrap, "no_wrap"},
                                                               {flag::reorder, "reorder"},
                                                               {flag::coherent, "coherent"},
                                                               {flag::non_uniform, "non_uniform"},
                                                               {flag::speculated, "speculated"},
                                                               {flag::aliased, "aliased"},
                                                               {flag::uncached, "uncached"},
                                                               {flag::contracts, "contracts"},
                                                               {flag::either_zero, "either_zero"}};

std::string type_text(Type type) {
  return type.is_tuple() ? fmt::format("32x{}", type.count) : fmt::format("{}", type.bits);
}

std::string operand_text(const Instr& instr, uint32_t number) {
  const std::string width = instr.type == b32 ? "" : ":" + type_text(instr.type);
  if (instr.op == Op::Const) return fmt::format("{:#x}{}", instr.constant(), width);
  return instr.op == Op::Undef ? "undef" + width : fmt::format("%{}", number);
}

std::string attribute_text(const Instr& instr) {
  if ((instr.op == Op::If || instr.op == Op::Loop) && instr.aux != 0) return fmt::format(" aux={}", instr.aux);
  if (has_trait(instr.op, trait::control) || instr.op == Op::Phi) return "";
  if (instr.op == Op::Arg) {
    const Argument argument = unpack_argument(instr.imm);
    return fmt::format(" {}.{}", name_of(argument.kind), argument.index);
  }
  std::string text;
  if (instr.imm != 0) text += fmt::format(" imm={}", instr.imm);
  if (instr.aux != 0) text += fmt::format(" aux={}", instr.aux);
  for (const auto& [bit, name] : flag_names) {
    const bool is_shared = bit == flag::contracts || bit == flag::either_zero;
    if (is_shared && (name == "contracts" || name == "either_zero") != has_trait(instr.op, trait::arithmetic)) continue;
    if ((instr.flags & bit) != 0) text += fmt::format(" {}", name);
  }
  return text;
}

class TextParser {
 public:
  Shader parse(std::string_view text) {
    size_t line_number = 0;
    for (const std::string_view line : split(text, '\n')) {
      ++line_number;
      try {
        parse_line(line.substr(0, line.find(';')));
      } catch (const Error& error) {
        throw Error("line {}: {}", line_number, error.what());
      }
    }
    if (!open_.empty()) throw Error("an if or a loop is not closed");
    return std::move(shader_);
  }

 private:
  using Words = std::span<const std::string_view>;

  static uint64_t number(std::string_view word) {
    const auto value =
        word.starts_with("0x") ? parse_number<uint64_t>(word.substr(2), 16) : parse_number<uint64_t>(word);
    if (!value) throw Error("'{}' is not a number", printable(word));
    return *value;
  }

  // The type after a colon, which is cut from `word`.
  static Type take_type(std::string_view& word) {
    const size_t colon = word.find(':');
    if (colon == std::string_view::npos) return b32;
    const std::string_view text = word.substr(colon + 1);
    word = word.substr(0, colon);
    return text.starts_with("32x") ? dwords(number(text.substr(3))) : scalar(number(text));
  }

  void parse_line(std::string_view line) {
    std::string spaced(line);
    std::replace_if(
        spaced.begin(), spaced.end(), [](char c) { return c == ',' || c == '\t' || c == '\r'; }, ' ');
    std::vector<std::string_view> words = split(spaced, ' ');
    std::erase(words, "");
    if (words.empty()) return;
    if (words[0] == "shader") return parse_header(Words(words).subspan(1));
    if (words.size() < 3 || words[1] != "=") return parse_instruction(no_type, words);
    const Type type = take_type(words[0]);
    parse_instruction(type, Words(words).subspan(2));
    if (!names_.emplace(words[0], shader_.size() - 1).second) throw Error("{} is defined twice", printable(words[0]));
  }

  void parse_header(Words words) {
    ShaderInfo& about = shader_.info;
    for (const std::string_view word : words) {
      const std::vector<std::string_view> sizes = split(word, 'x');
      if (const std::optional<Stage> stage = stage_for(word)) {
        about.stage = *stage;
      } else if (word == "wave32") {
        about.target = wave32;
      } else if (word == "keep_denormals") {
        about.float_mode.keep_denormals_32 = true;
      } else if (sizes.size() == 3) {
        std::ranges::transform(sizes, about.workgroup_size.begin(), number);
      } else {
        throw Error("'{}' does not describe a shader", printable(word));
      }
    }
  }

  Value parse_operand(std::string_view word) {
    if (word.starts_with('%')) {
      const auto known = names_.find(word);
      if (known == names_.end()) throw Error("{} is not defined", printable(word));
      return known->second;
    }
    Instr leaf{Op::Undef, take_type(word)};
    if (word != "undef") {
      const auto real = word.find('.') == std::string_view::npos ? std::nullopt : parse_number<double>(word);
      const uint64_t bits = real ? encode_float(*real, leaf.type.bits) : number(word);
      leaf = {Op::Const, leaf.type, 0, 0, 0, static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
    }
    const auto [known, is_new] = names_.emplace(operand_text(leaf, 0), shader_.size());
    if (is_new) shader_.instrs.push_back(leaf);
    return known->second;
  }

  static uint32_t parse_argument(std::string_view word) {
    const size_t dot = word.find('.');
    for (unsigned index = 0; index < argument_kind_count && dot != std::string_view::npos; ++index) {
      const auto kind = static_cast<ArgumentKind>(index);
      if (name_of(kind) != word.substr(0, dot)) continue;
      return pack_argument({kind, static_cast<uint8_t>(number(word.substr(dot + 1)))});
    }
    throw Error("'{}' is not an argument", printable(word));
  }

  void parse_instruction(Type type, Words words) {
    const std::optional<Op> op = find_op(words[0]);
    if (!op) throw Error("'{}' is not an operation", printable(words[0]));
    Instr instr{*op, type, 0, static_cast<uint32_t>(shader_.operand_pool.size())};
    for (const std::string_view word : words.subspan(1)) {
      const auto* named = std::ranges::find_if(flag_names, [&](const auto& entry) { return entry.second == word; });
      if (named != std::end(flag_names)) {
        instr.flags |= named->first;
      } else if (word.starts_with("imm=") || word.starts_with("aux=")) {
        (word[0] == 'i' ? instr.imm : instr.aux) = number(word.substr(4));
      } else if (*op == Op::Arg) {
        instr.imm = parse_argument(word);
      } else {
        shader_.operand_pool.push_back(parse_operand(word));
        ++instr.operand_count;
      }
    }
    if (*op == Op::Get || (*op == Op::Set && instr.operand_count == 1)) {
      shader_.variables.resize(std::max<size_t>(shader_.variables.size(), size_t{instr.imm} + 1), b32);
      shader_.variables[instr.imm] = *op == Op::Get ? type : shader_[shader_.operand_pool.back()].type;
    }
    link(instr);
    shader_.instrs.push_back(instr);
  }

  Value close(Op opener) {
    if (open_.empty() || shader_[open_.back()].op != opener) throw Error("no {} is open here", info(opener).name);
    const Value marker = open_.back();
    open_.pop_back();
    shader_.instrs[marker].imm = shader_.size();
    return marker;
  }

  // Fills in what the text leaves to the order of its lines.
  void link(Instr& instr) {
    switch (instr.op) {
      case Op::If:
      case Op::Loop: open_.push_back(shader_.size()); break;
      case Op::Else:
        ifs_.push_back(close(Op::If));
        open_.push_back(shader_.size());
        instr.aux = std::exchange(has_jumped_, false);
        break;
      case Op::EndIf: {
        const Value middle = close(Op::Else);
        instr.imm = ifs_.back();
        ifs_.pop_back();
        instr.aux = has_jumped_;
        has_jumped_ &= shader_.arm_jumps(middle);
        break;
      }
      case Op::EndLoop:
        instr.imm = close(Op::Loop);
        instr.aux = has_jumped_ = std::ranges::find(left_loops_, instr.imm) == left_loops_.end();
        break;
      case Op::Break:
      case Op::Continue: {
        const auto loop =
            std::find_if(open_.rbegin(), open_.rend(), [&](Value at) { return shader_[at].op == Op::Loop; });
        if (loop == open_.rend()) throw Error("no loop is open here");
        instr.imm = *loop;
        if (instr.op == Op::Break) left_loops_.push_back(*loop);
        has_jumped_ = true;
        break;
      }
      case Op::Phi:
        instr.imm = shader_.size() != 0 && shader_.instrs.back().op == Op::Phi ? shader_.instrs.back().imm + 1 : 0;
        break;
      default: break;
    }
  }

  Shader shader_;
  std::map<std::string, Value, std::less<>> names_;
  std::vector<Value> open_;
  std::vector<Value> ifs_;  // Those whose Else is open.
  std::vector<Value> left_loops_;
  bool has_jumped_ = false;
};

}  // namespace

std::string print(const Shader& shader) {
  const ShaderInfo& about = shader.info;
  std::string text = fmt::format("shader {}", word_for(about.stage));
  if (is_dispatched(about.stage) || is_merged(about.stage)) {
    text += fmt::format(" {}x{}x{}", about.workgroup_size[0], about.workgroup_size[1], about.workgroup_size[2]);
  }
  if (about.target.wave_size == 32) text += " wave32";
  text += about.float_mode.keep_denormals_32 ? " keep_denormals\n" : "\n";

  std::vector<uint32_t> numbers(shader.size());
  uint32_t next_number = 0;
  size_t depth = 0;
  for (Value value = 0; value < shader.size(); ++value) {
    const Instr& instr = shader[value];
    if (instr.is_leaf()) continue;
    if (instr.op == Op::Else || instr.op == Op::EndIf || instr.op == Op::EndLoop) --depth;
    text.append(2 * depth, ' ');
    if (instr.type != no_type) text += fmt::format("%{}:{} = ", numbers[value] = next_number++, type_text(instr.type));
    text += info(instr.op).name;
    const char* separator = " ";
    for (const Value operand : shader.operands(value)) {
      text += std::exchange(separator, ", ") + operand_text(shader[operand], numbers[operand]);
    }
    text += attribute_text(instr) + "\n";
    if (instr.op == Op::If || instr.op == Op::Else || instr.op == Op::Loop) ++depth;
  }
  return text;
}

Shader parse(std::string_view text) { return TextParser().parse(text); }

}  // namespace fossilstat::builtin::ir
