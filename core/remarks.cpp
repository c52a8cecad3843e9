#include "core/remarks.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <tuple>

#include "core/text.h"

namespace fossilstat {
namespace {

constexpr size_t longest_remark = 160;
constexpr size_t most_remarks = 200;  // of one run

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// Words that are numbers, addresses or hashes become N, and so does the 12 of a register v12.
std::string without_numbers(std::string_view text) {
  constexpr size_t shortest_hash = 8;
  std::string result;
  while (!text.empty()) {
    const size_t size = std::ranges::find_if_not(text, is_word_letter) - text.begin();
    const std::string_view word = text.substr(0, std::max<size_t>(size, 1));
    const size_t digit = word.find_first_of("0123456789");
    const bool is_hash = size >= shortest_hash && word.find_first_not_of("0123456789abcdefABCDEF") == word.npos;
    if (is_hash || digit == 0) {
      result += 'N';
    } else if (digit == 1 && word.find_first_not_of("0123456789", 1) == word.npos) {
      result.append(word.substr(0, 1)) += 'N';
    } else {
      result += word;
    }
    text.remove_prefix(word.size());
  }
  return result;
}

std::set<std::string> messages_in(std::string_view output) {
  std::vector<std::string> messages;
  for (const std::string_view line : split(output, '\n')) {
    if (trim(line).empty()) continue;
    if (messages.empty() || (line[0] != ' ' && line[0] != '\t')) messages.emplace_back();
    std::string& message = messages.back();
    if (message.size() > longest_remark) continue;
    std::string words = without_numbers(without_folders(trim(line).substr(0, 4096)));
    std::ranges::replace(words, '\t', ' ');
    message += (message.empty() ? "" : " ") + words;
  }
  std::set<std::string> distinct;
  for (std::string& message : messages) {
    const auto both_blank = [](char one, char other) { return one == ' ' && other == ' '; };
    message.erase(std::unique(message.begin(), message.end(), both_blank), message.end());
    distinct.insert(clipped(message, longest_remark));
  }
  return distinct;
}

bool is_complaint(const std::string& text) {
  const std::string lower = to_lower(text);
  return std::ranges::any_of(split("error warn fail invalid", ' '),
                             [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

}  // namespace

void RemarkTally::add(const std::string& archive, uint64_t hash, std::string_view output) {
  for (const std::string& text : messages_in(output)) {
    Remark& remark = by_text_[text];
    if (remark.pipelines++ == 0 || std::tie(archive, hash) < std::tie(remark.archive, remark.hash))
      remark = {text, remark.pipelines, archive, hash};
  }
}

std::vector<Remark> RemarkTally::remarks() const {
  std::vector<std::pair<bool, const Remark*>> ranked;
  ranked.reserve(by_text_.size());
  for (const auto& [text, remark] : by_text_) ranked.emplace_back(is_complaint(text), &remark);
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto& each) { return std::pair(each.first, each.second->pipelines); });
  std::vector<Remark> kept(std::min(ranked.size(), most_remarks));
  for (size_t i = 0; i < kept.size(); ++i) kept[i] = *ranked[i].second;
  return kept;
}

std::string without_folders(std::string_view text) {
  std::string result;
  size_t word_start = 0;
  for (const char letter : text) {
    if (letter == '/') {
      result.resize(word_start);
      continue;
    }
    result += letter;
    if (std::string_view(" \t\"'`(=:").find(letter) != std::string_view::npos) word_start = result.size();
  }
  return result;
}

std::string clipped(std::string_view text, size_t size) {
  if (text.size() <= size) return std::string(text);
  while (size > 0 && (text[size] & 0xc0) == 0x80) --size;  // within a letter of UTF-8
  return std::string(text.substr(0, size)) + "...";
}

}  // namespace fossilstat
