#include "replay/triage/last_words.h"

#include <fmt/core.h>

#include <regex>

#include "core/remarks.h"
#include "core/text.h"

namespace fossilstat {
namespace {

struct Farewell {
  std::string_view sign;  // a line without it is not tried
  std::regex form;        // its groups are the file and the line, which may be empty, and then any others
  const char* message;    // with $3 and so on
};

// The most telling comes first: a failed validation ends in an assertion or an abort that is the same for every pass.
const std::vector<Farewell>& farewells() {
  static const std::vector<Farewell> table = {
      {"validation failed", std::regex(R"(()()(\w+ validation failed.*?)(?: in \S+:\d+)?:?$)"), "$3"},
      {"ssertion ", std::regex(R"(([^\s:]+):(\d+): .*Assertion [`'](.*)' failed)"), "assertion `$3' failed"},
      {"panicked at ", std::regex(R"(panicked at (?:'.*', )?([^\s:]+):(\d+))"), "panic"},
      {"SUMMARY: ", std::regex(R"(SUMMARY: \w+Sanitizer: \S+ ([^\s:(]+):(\d+))"), "a sanitizer's error"},
      {"LLVM ERROR: ", std::regex(R"(()()(LLVM ERROR: [^:]*))"), "$3"},
  };
  return table;
}

// std::regex takes stack for each character, and the signature of a template in an assertion can be pages long.
std::string without_middle(std::string_view line) {
  constexpr size_t half = 400;
  return line.size() <= 2 * half ? std::string(line)
                                 : fmt::format("{}...{}", line.substr(0, half), line.substr(line.size() - half));
}

}  // namespace

LastWords last_words_in(std::string_view output) {
  constexpr size_t longest_message = 200;
  for (const Farewell& farewell : farewells()) {
    const size_t at = output.rfind(farewell.sign);
    if (at == std::string_view::npos) continue;
    const size_t start = output.rfind('\n', at) + 1;
    const std::string line = without_middle(trim(output.substr(start, output.find('\n', at) - start)));
    std::smatch groups;
    if (!std::regex_search(line, groups, farewell.form)) continue;
    std::string message = groups.format(farewell.message);
    if (groups.length(1) == 0) message = without_folders(message);
    return {clipped(message, longest_message), groups.str(1), parse_number<int>(groups.str(2)).value_or(0)};
  }
  return {};
}

}  // namespace fossilstat
