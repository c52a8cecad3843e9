#include <algorithm>
#include <bit>

#include "compiler/builtin/mir/fields.h"
#include "compiler/builtin/mir/text.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::mir {
namespace {

constexpr uint32_t greatest_temp_id = 1 << 24;

int64_t parse_integer(std::string_view text, int64_t least = INT64_MIN, int64_t most = INT64_MAX) {
  const auto value = text.starts_with("0x") ? std::optional<int64_t>(parse_number<uint64_t>(text.substr(2), 16))
                                            : parse_number<int64_t>(text);
  if (!value) throw Error("'{}' is not a number", printable(text));
  if (*value < least || *value > most) throw Error("{} is not between {} and {}", text, least, most);
  return *value;
}

// What comes before and after the first `separator`.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const size_t at = text.find(separator);
  return {text.substr(0, at), at == std::string_view::npos ? std::string_view() : text.substr(at + 1)};
}

RegClass parse_class(std::string_view text) {
  if (!text.starts_with('s') && !text.starts_with('v')) throw Error("'{}' is not a register class", printable(text));
  return {static_cast<uint8_t>(parse_integer(text.substr(1), 1, 32)), text[0] == 'v'};
}

Operand parse_register(std::string_view text) {
  for (const NamedRegister& named : named_registers)
    if (named.name == text) return physical(named.reg, named.dwords);
  if (!text.starts_with('s') && !text.starts_with('v')) throw Error("'{}' is not an operand", printable(text));
  const int64_t most = text[0] == 'v' ? 255 : 127;
  const bool is_range = text.size() > 3 && text[1] == '[' && text.back() == ']';
  const auto [from, to] = cut(is_range ? text.substr(2, text.size() - 3) : text.substr(1), ':');
  const int64_t first = parse_integer(from, 0, most);
  const int64_t last = is_range ? parse_integer(to, first, std::min(most, first + 31)) : first;
  return physical(text[0] == 'v' ? isa::vgpr(first) : isa::sgpr(first), last - first + 1);
}

Operand parse_constant(std::string_view text) {
  const bool wide = text.ends_with('l');
  if (wide) text.remove_suffix(1);
  if (text.find('.') == std::string_view::npos)
    return wide ? constant64(parse_integer(text)) : constant(parse_integer(text, INT32_MIN, UINT32_MAX));
  const auto value = parse_number<double>(text);
  if (!value) throw Error("'{}' is not a number", printable(text));
  return wide ? constant64(std::bit_cast<uint64_t>(*value))
              : constant(std::bit_cast<uint32_t>(static_cast<float>(*value)));
}

Opcode parse_opcode(std::string_view name) {
  if (const auto op = isa::find_op(name)) return *op;
  for (unsigned i = 1; i < pseudo_count; ++i)
    if (name_of(static_cast<Pseudo>(i)) == name) return static_cast<Pseudo>(i);
  throw Error("'{}' is not an opcode", printable(name));
}

const Field* find_field(std::string_view word) {
  const auto found = std::ranges::find(fields(), cut(word, '=').first, &Field::name);
  return found == fields().end() ? nullptr : &*found;
}

void parse_field(std::string_view word, Instruction& instruction) {
  const Field* field = find_field(word);
  if (field == nullptr) throw Error("'{}' is not a modifier", printable(word));
  const std::string_view text = cut(word, '=').second;
  const auto named = std::ranges::find(field->words, text);
  int64_t value = named - field->words.begin();
  if (named == field->words.end()) value = field->is_flag && text.empty() ? 1 : parse_integer(text);
  field->set(instruction, value);
  if (field->get(instruction) != value) throw Error("{} does not fit", word);
}

class ProgramParser {
 public:
  void line(std::string_view text) {
    std::string plain = to_lower(cut(text, ';').first);
    std::ranges::replace(plain, '\t', ' ');
    std::vector<std::string_view> words;
    for (std::string_view word : split(trim(plain), ' ')) {
      if (word.ends_with(',')) word.remove_suffix(1);
      if (!word.empty()) words.push_back(word);
    }
    if (words.empty() || heading(words)) return;
    if (words[0].starts_with('b') && words[0].ends_with(':'))
      block(words);
    else
      instruction(words);
  }

  // A loop's phi names temps ahead of their definitions, so operands learn their classes last.
  Program finish() {
    for (const Block& block : program_.blocks)
      for (Instruction* instruction : block.instructions)
        for (Operand& operand : instruction->operands) {
          if (!operand.is_temp()) continue;
          operand.rc = program_.classes[operand.id()];
          if (operand.dwords() == 0) throw Error("machine IR: %{} is never defined", operand.id());
        }
    return std::move(program_);
  }

 private:
  bool heading(Words words) {
    const std::optional<Stage> stage = stage_for(words[0]);
    if (!stage) return false;
    program_.info.stage = *stage;
    unsigned axis = 0;
    for (const std::string_view word : words.subspan(1)) {
      if (const auto* form = std::ranges::find(form_words, word); form != form_words.end())
        program_.form = static_cast<Form>(form - form_words.begin());
      else if (word == "wave32")
        program_.info.target = wave32;
      else if (axis < 3)
        program_.info.workgroup_size[axis++] = parse_integer(word, 1, 1024);
      else
        throw Error("'{}' is not a form", printable(word));
    }
    return true;
  }

  void block(Words words) {
    if (words[0] != fmt::format("b{}:", block_count_)) throw Error("the next block is b{}", block_count_);
    program_.blocks.resize(++block_count_);
    Block& block = program_.blocks.back();
    for (const std::string_view word : words.subspan(1)) {
      const auto [key, value] = cut(word, '=');
      if (key == "linear" || key == "logical") {
        for (const std::string_view number : split(value, ','))
          (key == "linear" ? block.linear_predecessors : block.logical_predecessors)
              .push_back(parse_integer(number, 0, INT32_MAX));
      } else if (key == "loops" || key == "uniform" || key == "divergent") {
        uint8_t& depth = key == "loops"     ? block.loop_depth
                         : key == "uniform" ? block.uniform_depth
                                            : block.divergent_depth;
        depth = parse_integer(value, 0, UINT8_MAX);
      } else if (key == "leaves_iteration") {
        block.leaves_iteration = true;
      } else {
        throw Error("'{}' is not a property of a block", printable(word));
      }
    }
  }

  Operand operand(std::string_view text) {
    if (text == "_") return absent;
    if (text.starts_with("undef:")) return undefined(parse_class(cut(text, ':').second));
    if (text[0] == '-' || (text[0] >= '0' && text[0] <= '9')) return parse_constant(text);
    if (text[0] != '%') return parse_register(text);
    const auto [temp, reg] = cut(text.substr(1), '@');
    const auto [number, rc] = cut(temp, ':');
    const auto id = static_cast<uint32_t>(parse_integer(number, 1, greatest_temp_id));
    if (id >= program_.temp_count()) program_.classes.resize(id + 1);
    if (!rc.empty()) program_.classes[id] = parse_class(rc);
    return {{id, program_.classes[id]}, reg.empty() ? isa::no_reg : parse_register(reg).reg};
  }

  void instruction(Words words) {
    std::vector<Operand> defs, operands;
    auto word = words.begin();
    if (const auto equals = std::ranges::find(words, "="); equals != words.end()) {
      for (; word != equals; ++word)
        if (defs.emplace_back(operand(*word)).dwords() == 0) throw Error("{} needs a class, such as :v1", *word);
      if (++word == words.end()) throw Error("an opcode must follow '='");
    }
    const Opcode opcode = parse_opcode(*word++);
    for (; word != words.end() && find_field(*word) == nullptr && word->find('=') == std::string_view::npos; ++word)
      operands.push_back(operand(*word));
    Instruction* instruction = program_.create(opcode, defs, operands);
    for (; word != words.end(); ++word) parse_field(*word, *instruction);
    program_.blocks.back().instructions.push_back(instruction);
  }

  Program program_;
  size_t block_count_ = 0;
};

}  // namespace

Program parse_program(std::string_view text) {
  ProgramParser parser;
  unsigned number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    try {
      parser.line(line);
    } catch (const Error& error) {
      throw Error("machine IR, line {}: {}", number, error.what());
    }
  }
  return parser.finish();
}

}  // namespace fossilstat::builtin::mir
