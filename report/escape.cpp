#include "report/escape.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.h"

namespace fossilstat {
namespace {

bool is_plain_ascii(unsigned char letter) { return letter >= ' ' && letter < 0x7f; }

std::string dumped(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string valid_utf8(std::string_view text) {
  return std::ranges::all_of(text, is_plain_ascii) ? std::string(text)
                                                   : nlohmann::json::parse(dumped(text)).get<std::string>();
}

}  // namespace

std::string printable_lines(std::string_view text) {
  std::string result;
  for (size_t end = 0; (end = text.find_first_of("\t\n")) != std::string_view::npos; text.remove_prefix(end + 1)) {
    result += printable(text.substr(0, end)) + text[end];
  }
  return valid_utf8(result + printable(text));
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char letter : printable_lines(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char letter : valid_utf8(printable(text))) {
    // Forges find mentions, references and addresses after they have undone escapes. A word joiner keeps those text.
    const bool starts_link = escaped.ends_with('@') || (letter == '/' && escaped.ends_with(':')) ||
                             (letter == '.' && escaped.ends_with("www")) ||
                             (letter >= '0' && letter <= '9' && (escaped.ends_with('#') || escaped.ends_with('!')));
    if (starts_link) escaped += "&#8288;";
    if (letter == '<' || letter == '>' || letter == '&') {
      escaped += escape_html({&letter, 1});
      continue;
    }
    const std::string_view markup = escaped.empty() ? "\\`*_[]|~#!$+-=/" : "\\`*_[]|~#!$";
    if (markup.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string markdown_block(std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += fence;
  return fence + "text\n" + printable_lines(text) + (text.ends_with('\n') ? "" : "\n") + fence + "\n";
}

std::string json_string(std::string_view text) {
  if (std::ranges::all_of(text, is_plain_ascii) && text.find_first_of("\"\\<") == std::string_view::npos) {
    return '"' + std::string(text) + '"';
  }
  std::string escaped;
  for (const char letter : dumped(text)) escaped += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return escaped;
}

}  // namespace fossilstat
