#include "report/explain/syntax.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/text.h"

namespace fossilstat::explaining {
namespace {

using Text = std::string_view;

// What precedes a number, in NIR and in AMD's, Apple's, Arm's, Intel's, NVIDIA's and Qualcomm's assembly.
constexpr auto register_files = std::to_array<Text>({"v", "s", "a", "r", "g", "p", "hr", "dr", "ur", "up", "ttmp"});
constexpr auto label_prefixes = std::to_array<Text>({"BB", "bb", "b", "L", "l", "LABEL", "block", "block_", "LBB"});
constexpr Text components = "xyzw";
// Parts of the mnemonics whose first operand is read, and of those that write their second too.
constexpr auto reading_marks =
    std::to_array<Text>({"store", "write", "s_cmp", "s_bitcmp", "cmpx", "branch", "s_setpc", "ds_add_u", "atomic"});
constexpr auto reading_starts = std::to_array<Text>({"st", "br", "kill", "demote", "pred"});
constexpr auto carrying_marks = std::to_array<Text>({"_co_", "div_scale", "mad_u64", "mad_i64"});

constexpr bool is_hex_digit(char letter) { return is_digit(letter) || (letter >= 'a' && letter <= 'f'); }
constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }
char letter_at(Text text, size_t at) { return at < text.size() ? text[at] : '\0'; }

template <class Test>
size_t skip_while(Text text, size_t at, Test test) {
  while (at < text.size() && test(text[at])) ++at;
  return at;
}

template <size_t Count>
bool has_any(Text text, const std::array<Text, Count>& parts) {
  return std::ranges::any_of(parts, [&](Text part) { return text.find(part) != Text::npos; });
}

// "  1a: 0501040d00c0f200   load r0" starts at "load", with its address or without. "fadd" is no encoding.
Text without_address(Text text) {
  const size_t start = skip_while(text, 0, is_blank);
  const size_t colon = skip_while(text, start, is_hex_digit);
  if (start == 0 && colon >= 4 && colon % 2 == 0 && letter_at(text, colon) == ' ' &&
      std::ranges::any_of(text.substr(0, colon), is_digit)) {
    const size_t word = skip_while(text, colon, is_blank);
    if (is_letter(letter_at(text, word))) return text.substr(word);
  }
  if (colon == start || letter_at(text, colon) != ':' || letter_at(text, colon + 1) != ' ') return text;
  const size_t encoding = skip_while(text, colon + 1, is_blank);
  const size_t end = skip_while(text, encoding, is_hex_digit);
  const bool is_encoding = end - encoding >= 4 && (end - encoding) % 2 == 0 && is_blank(letter_at(text, end));
  if (is_encoding) return text.substr(skip_while(text, end, is_blank));
  return is_digit(text[start]) ? text.substr(encoding) : text;
}

size_t skip_register(Text text, size_t at) {
  at = skip_while(text, at, is_in_word);
  while (letter_at(text, at) == '[') at = std::min(text.find(']', at), text.size() - 1) + 1;
  return at;
}

// Copies the operand that starts with '%' under one of its names, and returns its end.
size_t copy_value(Text text, size_t start, Naming naming, std::string& out) {
  const size_t end = skip_while(text, start + 1, is_in_word);
  const Text value = text.substr(start, end - start);
  const size_t after = letter_at(text, end) == ':' ? skip_register(text, end + 1) : end;
  const Text suffix = text.substr(end, after - end);
  // A type, such as ":32" or ":s2", has a digit outside brackets. So has one register.
  const bool is_type = suffix != ":m0" && std::ranges::any_of(suffix.substr(0, suffix.find('[')), is_digit);
  if (suffix.size() > 1 && !is_type) {
    out += naming == Naming::ByRegister || value == "%0" ? suffix.substr(1) : value;
    return after;
  }
  out.append(value).append(suffix);
  return letter_at(text, after) == '@' ? skip_register(text, after + 1) : after;
}

void tidy(Text text, Naming naming, std::string& out) {
  out.clear();
  if (is_identification(text)) return;
  text = without_address(text);
  for (size_t at = 0; at < text.size();) {
    const char letter = text[at];
    const char next = letter_at(text, at + 1);
    // Intel's regions have semicolons: "g4<8;8,1>".
    if ((letter == ';' && !is_digit(next)) || (letter == '/' && next == '/')) break;
    if (letter == '/' && next == '*') {
      at = std::min(text.find("*/", at), text.size()) + 2;
    } else if (letter == '%') {
      at = copy_value(text, at, naming, out);
    } else {
      const size_t end = skip_while(text, at + 1, [](char each) { return each != ';' && each != '/' && each != '%'; });
      out += text.substr(at, end - at);
      at = end;
    }
  }
  // Which use is the last follows from the other lines.
  for (const Text mark : {"(kill)", "(last)"}) {
    for (size_t at = out.find(mark); at != Text::npos; at = out.find(mark, at)) out.erase(at, mark.size());
  }
  while (!out.empty() && is_blank(out.back())) out.pop_back();
}

// Reads the digits at `at`, and moves past them.
std::optional<uint32_t> take_number(Text text, size_t& at) {
  const size_t start = std::exchange(at, skip_while(text, at, is_digit));
  return parse_number<uint32_t>(text.substr(start, at - start));
}

// The register whose file's name ends at `at`: "v7", "v[4:7]", "v[4-7]", "r4..8", "r4_r5", "r1.y" or "r1h".
std::optional<Name> register_at(Text text, size_t begin, size_t at) {
  const Text file = text.substr(begin, at - begin);
  const auto* const found = std::ranges::find(register_files, file);
  if (found == register_files.end()) return std::nullopt;
  const bool bracketed = letter_at(text, at) == '[';
  at += bracketed ? 1 : 0;
  std::optional<uint32_t> first = take_number(text, at);
  if (!first) return std::nullopt;
  Name name{.kind = Name::Kind::Register, .may_be_wider = file == "g"};
  std::optional<uint32_t> last = first;
  if (bracketed) {
    if (letter_at(text, at) == ':' || letter_at(text, at) == '-') last = take_number(text, ++at);
    if (letter_at(text, at++) != ']') return std::nullopt;
  } else if (text.substr(at).starts_with("..") && is_digit(letter_at(text, at + 2))) {
    last = take_number(text, at += 2).value_or(0) - 1;
  } else if (const size_t component = components.find(letter_at(text, at + 1));
             letter_at(text, at) == '.' && component != Text::npos && !is_in_word(letter_at(text, at + 2))) {
    first = last = *first * components.size() + component;
    name.may_be_wider = true;
    at += 2;
  } else {
    const auto skip_half = [&] { at += letter_at(text, at) == 'l' || letter_at(text, at) == 'h' ? 1 : 0; };
    for (skip_half(); letter_at(text, at) == '_' && text.substr(at + 1).starts_with(file); skip_half())
      last = take_number(text, at += 1 + file.size());
    // "s2: " and ":s2" are classes of registers, and "(s32)" is a type.
    const char before = letter_at(text, begin - 1), after = letter_at(text, at);
    if (is_in_word(after) || after == ':' || before == ':' || (file == "s" && before == '(' && after == ')'))
      return std::nullopt;
  }
  constexpr uint32_t widest = 256;
  if (!last || *last - *first >= widest) return std::nullopt;
  name.id = static_cast<uint64_t>(found - register_files.begin()) << 32 | *first;
  name.count = *last - *first + 1;
  name.end = at;
  return name;
}

std::optional<Name> name_at(Text text, size_t begin, size_t word_end) {
  const Text word = text.substr(begin, word_end - begin);
  const auto whole = [&](Name::Kind kind, Text key) {
    return Name{.kind = kind, .end = static_cast<uint32_t>(word_end), .id = std::hash<Text>()(key)};
  };
  if (word.size() > 1 && word[0] == '%') return whole(Name::Kind::Value, word);
  // After a dot it is part of a mnemonic: "ld.b32".
  if (letter_at(text, begin - 1) == '.' && !word.starts_with('L')) return std::nullopt;
  const size_t digits = skip_while(word, 0, [](char letter) { return !is_digit(letter); });
  const Text prefix = word.substr(0, digits), number = word.substr(digits);
  if (!number.empty() && number.find_first_not_of("0123456789_") == Text::npos) {
    if (prefix == "ssa_") return whole(Name::Kind::Value, word);
    const bool is_target = prefix.empty() && text.substr(0, begin).ends_with(" to=");
    if (is_target || std::ranges::count(label_prefixes, prefix) != 0) return whole(Name::Kind::Label, number);
  }
  return register_at(text, begin, begin + digits);
}

// A label's line lists the blocks around it, and a jump may give a distance.
bool has_places_for_numbers(Text text, const Line& line) {
  const Text mnemonic = line.mnemonic();
  return line.is_label || text.starts_with('}') || mnemonic.find("branch") != Text::npos || mnemonic.starts_with("jmp");
}

bool defines_label(Text text) {
  if (text.starts_with("block")) return true;
  const size_t start = text.starts_with('.') ? 1 : 0;
  const size_t end = skip_while(text, start, is_in_word);
  if (end != text.size() && text[end] != ':') return false;
  const std::optional<Name> name = name_at(text, start, end);
  return name && name->kind == Name::Kind::Label;
}

// Skips "(sy)(rpt2)" and a predicate such as "@!p0".
size_t skip_prefixes(Text text, size_t at) {
  for (at = skip_while(text, at, is_blank); at < text.size(); at = skip_while(text, at, is_blank)) {
    if (text[at] != '(' && text[at] != '@') break;
    const size_t end = text.find(text[at] == '(' ? ')' : ' ', at);
    if (end == Text::npos || (text[at] == '@' && text.find('(', at) < end)) return text.size();
    at = end + 1;
  }
  return at;
}

// Returns where the results end, if they come before a " = ".
size_t find_mnemonic(Line& line) {
  const Text text = line.text;
  const size_t equals = text.find(" = ");
  const size_t begin = skip_prefixes(text, equals == Text::npos ? 0 : equals + 2);
  const size_t end = skip_while(text, begin, [](char letter) { return is_in_word(letter) || letter == '.'; });
  const size_t words = skip_while(text, begin, [](char each) { return is_letter(each) || each == ' ' || each == '_'; });
  const bool is_heading = letter_at(text, words) == ':' && !is_in_word(letter_at(text, words + 1));
  const bool is_sentence = letter_at(text, begin) < 'a' && letter_at(text, begin + 1) >= 'a';
  const bool is_instruction = !line.is_label && is_letter(letter_at(text, begin)) && !is_heading && !is_sentence;
  line.mnemonic_begin = is_instruction ? begin : 0;
  line.mnemonic_end = is_instruction ? end : 0;
  return equals;
}

// NIR repeats a constant in the types that its users suggest: "load_const (0x0 = 0.000000)".
Text without_readings(const Line& line) {
  const Text text = line.text;
  return line.mnemonic() == "load_const"
             ? text.substr(0, std::min(text.find(" = ", line.mnemonic_end), text.rfind(')')))
             : text;
}

// It does so after each use too: "%1 (0.000000)".
size_t skip_reading(Text text, size_t at) {
  const size_t end = text.substr(at).starts_with(" (") ? text.find(')', at) : Text::npos;
  if (end == Text::npos) return at;
  const char first = text[at + 2];
  return is_digit(first) || first == '-' ? end + 1 : at;
}

void find_names(Line& line) {
  const Text text = without_readings(line);
  const bool numbers_are_places = has_places_for_numbers(trim(text), line);
  for (size_t at = skip_while(text, 0, is_blank); at < text.size();) {
    if (!is_in_word(text[at]) && text[at] != '%') {
      line.shape += is_blank(text[at]) ? ' ' : text[at];
      at = is_blank(text[at]) ? skip_while(text, at, is_blank) : at + 1;
      continue;
    }
    const size_t end = skip_while(text, at + 1, is_in_word);
    const bool is_mnemonic = at >= line.mnemonic_begin && at < line.mnemonic_end;
    if (std::optional<Name> name = is_mnemonic ? std::nullopt : name_at(text, at, end)) {
      name->begin = at;
      if (name->kind == Name::Kind::Register) line.shape += text.substr(at, skip_while(text, at, is_letter) - at);
      line.shape += '#';
      if (name->count > 1) line.shape += std::to_string(name->count);
      line.names.push_back(*name);
      at = text[at] == '%' ? skip_reading(text, name->end) : name->end;
      continue;
    }
    const bool is_place = numbers_are_places && is_digit(text[at]);
    if (is_place && line.shape.ends_with('-')) line.shape.pop_back();
    line.shape += is_place ? "#" : text.substr(at, end - at);
    at = end;
  }
}

// Where there is no " = ", most instructions write their first operand.
void mark_first_operands(Line& line) {
  const Text mnemonic = line.mnemonic();
  if (mnemonic.empty() || has_any(mnemonic, reading_marks)) return;
  if (std::ranges::any_of(reading_starts, [&](Text start) { return mnemonic.starts_with(start); })) return;
  size_t at = line.mnemonic_end;
  size_t results = has_any(mnemonic, carrying_marks) ? 2 : 1;
  for (Name& name : line.names) {
    if (name.begin < at) continue;
    const Text between = Text(line.text).substr(at, name.begin - at);
    const bool is_next = at == line.mnemonic_end ? skip_prefixes(between, 0) == between.size() : trim(between) == ",";
    if (name.kind != Name::Kind::Register || !is_next || results-- == 0) return;
    name.is_defined = true;
    at = name.end;
  }
}

void parse(Line& line) {
  line.shape.clear();
  line.names.clear();
  line.is_label = defines_label(trim(line.text));
  const size_t equals = find_mnemonic(line);
  find_names(line);
  if (line.is_label && !line.names.empty()) line.names[0].is_defined = true;
  if (equals == Text::npos) return mark_first_operands(line);
  for (Name& name : line.names) name.is_defined = name.begin < equals;
}

}  // namespace

bool is_identification(std::string_view text) {
  const Text key = text.substr(0, text.find(':'));
  if (key.size() == text.size() || key.find('%') != Text::npos) return false;
  return key == "name" || key == "label" || has_any(key, std::to_array<Text>({"sha1", "blake3", "hash"}));
}

std::string shifted_register(std::string_view spelling, int64_t distance) {
  std::string out;
  for (size_t at = 0; at < spelling.size();) {
    if (!is_digit(spelling[at])) {
      out += spelling[at++];
      continue;
    }
    const int64_t number = take_number(spelling, at).value_or(0);
    const size_t component = components.find(spelling.back());
    if (component == Text::npos) {
      out += std::to_string(number + distance);
    } else {
      const uint64_t index = number * components.size() + component + distance;
      return out + std::to_string(index / components.size()) + '.' + components[index % components.size()];
    }
  }
  return out;
}

void read_line(std::string_view text, Naming naming, Line& line) {
  tidy(text, naming, line.text);
  parse(line);
}

Line read_verbatim(std::string_view text) {
  Line line{.text = std::string(without_address(text))};
  parse(line);
  return line;
}

}  // namespace fossilstat::explaining
