#include "db/fossil/manifest.h"

#include <algorithm>

#include "core/text.h"

// A manifest is in Valve's KeyValues format, where a key in any letter case is followed by a text or a block:
//
//     "AppState" { "appid" "570"  "name" "Dota 2"  "UserConfig" { "name" "not this one" } }
namespace fossilstat::fossil {
namespace {

struct ManifestToken {
  enum class Kind : uint8_t { Text, Open, Close, End };
  Kind kind = Kind::End;
  std::string text;
};

// `rest` starts after the opening quote. A text that is never closed ends the file.
ManifestToken take_quoted(std::string_view& rest) {
  std::string text;
  for (size_t at = 0; at < rest.size(); ++at) {
    if (rest[at] == '"') {
      rest.remove_prefix(at + 1);
      return {ManifestToken::Kind::Text, text};
    }
    const size_t escape =
        rest[at] == '\\' && at + 1 < rest.size() ? std::string_view("\\\"nt").find(rest[at + 1]) : std::string::npos;
    text += escape == std::string::npos ? rest[at] : "\\\"\n\t"[escape];
    at += escape != std::string::npos;
  }
  return {};
}

ManifestToken take_token(std::string_view& rest) {
  const auto take_until = [&](size_t end) {
    const std::string_view taken = rest.substr(0, end);
    rest.remove_prefix(taken.size());
    return taken;
  };
  while (true) {
    take_until(rest.find_first_not_of(" \t\r\n"));
    if (rest.empty()) return {};
    if (rest.starts_with("//")) {
      take_until(rest.find_first_of("\r\n"));
    } else if (rest[0] == '{' || rest[0] == '}') {
      return {take_until(1) == "{" ? ManifestToken::Kind::Open : ManifestToken::Kind::Close};
    } else if (rest[0] == '"') {
      take_until(1);
      return take_quoted(rest);
    } else if (const std::string_view word = take_until(rest.find_first_of(" \t\r\n{}\"")); word[0] != '[') {
      // A word in brackets is a condition, such as [$WIN32], and neither key nor value.
      return {ManifestToken::Kind::Text, std::string(word)};
    }
  }
}

}  // namespace

std::optional<std::string> game_in_manifest(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  using enum ManifestToken::Kind;
  size_t depth = 0;
  std::optional<std::string> key;
  for (ManifestToken token = take_token(text); token.kind != End; token = take_token(text)) {
    if (token.kind == Text && !key) {
      key = to_lower(token.text);
      continue;
    }
    if (token.kind == Text && depth == 1 && key == "name") {
      const std::string_view name = trim(token.text);
      return name.empty() ? std::nullopt : std::optional<std::string>(name);
    }
    if (token.kind == Open) ++depth;
    if (token.kind == Close && depth > 0) --depth;
    key.reset();
  }
  return std::nullopt;
}

}  // namespace fossilstat::fossil
