#include "compiler/builtin/proof/reduce.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "core/text.h"

namespace fossilstat::builtin::proof {
namespace {

using Lines = std::vector<std::string>;

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool is_kept(const std::string& line) { return line.ends_with("// keep") || line.starts_with("#version"); }

// A name, or a name or nothing before parentheses, with any subscripts and members after it.
std::string_view term_at(std::string_view text, size_t start) {
  const bool continues = start > 0 && (is_word_character(text[start - 1]) || text[start - 1] == '.');
  if (continues || (text[start] != '(' && !is_word_character(text[start]))) return {};
  size_t end = start;
  for (int depth = 0; end < text.size(); ++end) {
    const char c = text[end];
    if (c == '(' || c == '[')
      ++depth;
    else if (depth > 0)
      depth -= c == ')' || c == ']';
    else if (!is_word_character(c) && c != '.')
      break;
  }
  return text.substr(start, end - start);
}

class Reducer {
 public:
  Reducer(const std::string& text, const std::function<bool(const std::string&)>& still_fails)
      : still_fails_(still_fails) {
    for (const std::string_view line : split(text, '\n')) lines_.emplace_back(line);
  }

  std::string run() {
    for (Lines before; before != lines_;) {
      before = lines_;
      for (const size_t run : {16, 4, 1}) drop_statements(run);
      for (size_t line = 0; line < lines_.size(); ++line) unwrap(line);
      if (before != lines_) continue;
      for (size_t line = 0; line < lines_.size(); ++line) shrink_terms(line);
    }
    return join(lines_, "\n") + '\n';
  }

 private:
  bool accept(Lines candidate) {
    if (!still_fails_(join(candidate, "\n") + '\n')) return false;
    lines_ = std::move(candidate);
    return true;
  }

  // The line after the statement that begins at `first`, or `first` if none does.
  size_t statement_end(size_t first) const {
    if (first == lines_.size() || is_kept(lines_[first]) || trim(lines_[first]).starts_with('}')) return first;
    ptrdiff_t depth = 0;
    do {
      depth += std::ranges::count(lines_[first], '{') - std::ranges::count(lines_[first], '}');
    } while (++first < lines_.size() && depth > 0);
    return first;
  }

  // From the end, so that uses go before their declarations.
  void drop_statements(size_t run) {
    for (size_t first = lines_.size(); first > 0;) {
      first -= std::min(first, run);
      size_t end = first;
      for (size_t i = 0; i < run; ++i) end = statement_end(end);
      Lines candidate = lines_;
      candidate.erase(candidate.begin() + first, candidate.begin() + end);
      if (end != first) accept(candidate);
    }
  }

  void unwrap(size_t first) {
    const size_t end = statement_end(first);
    if (end < first + 2) return;
    Lines candidate = lines_;
    for (size_t line = first + 1; line < end;) {
      if (const size_t next = statement_end(line); next != line)
        line = next;
      else if (is_kept(lines_[line]))
        ++line;
      else
        candidate[line++].clear();
    }
    candidate[first].clear();
    std::erase(candidate, "");
    accept(candidate);
  }

  void shrink_terms(size_t line) {
    if (is_kept(lines_[line]) || lines_[line].starts_with('#')) return;
    for (size_t start = 0; start < lines_[line].size(); ++start) {
      const std::string whole(term_at(lines_[line], start));
      if (whole.find_first_of("([") == std::string::npos) continue;
      std::vector<std::string_view> parts = {"true", "false", "1u"};
      for (size_t at = 1; at < whole.size(); ++at)
        if (const std::string_view part = term_at(whole, at); !part.empty()) parts.push_back(part);
      std::ranges::stable_sort(parts, {}, &std::string_view::size);
      parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
      for (const std::string_view part : parts) {
        Lines candidate = lines_;
        candidate[line].replace(start, whole.size(), part);
        if (part.size() < whole.size() && accept(candidate)) break;
      }
    }
  }

  const std::function<bool(const std::string&)>& still_fails_;
  Lines lines_;
};

}  // namespace

std::string reduce(const std::string& text, const std::function<bool(const std::string&)>& still_fails) {
  return Reducer(text, still_fails).run();
}

std::string symptom_of(std::string_view message) {
  if (message.starts_with("wave ")) message.remove_prefix(message.find("`: "));
  std::string symptom;
  for (const char c : message.substr(0, message.find_first_of("\n(%")))
    if (std::isalpha(static_cast<unsigned char>(c)) != 0) symptom += c;
  return symptom.substr(0, 48);
}

}  // namespace fossilstat::builtin::proof
