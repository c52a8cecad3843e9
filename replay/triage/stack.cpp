#include "replay/triage/stack.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "core/text.h"

namespace fossilstat {

bool Stack::take(std::string_view message) {
  if (message.starts_with(return_message_start)) {
    returned = parse_number<size_t>(trim(message.substr(return_message_start.size()))).value_or(0);
    return true;
  }
  if (!message.starts_with(stack_message_start)) return false;
  const auto take_word = [](std::string_view& line) {
    const std::string_view word = line.substr(0, line.find(' '));
    line.remove_prefix(std::min(line.size(), word.size() + 1));
    return word;
  };
  std::vector<std::string_view> lines = split(message, '\n');
  take_word(lines[0]);
  signal = parse_number<int>(take_word(lines[0])).value_or(0);
  overflowed = lines[0] == "1";
  for (std::string_view line : std::span(lines).subspan(1)) {
    const auto address = parse_number<uint64_t>(take_word(line), 16);
    const auto function = parse_number<uint64_t>(take_word(line), 16);
    if (address && function) frames.push_back({std::string(line), *address, *function});
  }
  return true;
}

std::string describe_signal(int signal) {
  const char* name = sigabbrev_np(signal);
  return fmt::format("SIG{} ({})", name != nullptr ? name : "?", strsignal(signal));
}

}  // namespace fossilstat
