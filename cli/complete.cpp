#include "cli/complete.h"

#include <algorithm>

#include "cli/help.h"
#include "core/error.h"
#include "core/text.h"
#include "db/results/store.h"

namespace fossilstat::cli {
namespace {

constexpr const char* any_file = "*";

std::vector<std::string> stored_run_names(const std::vector<std::string>& words) {
  std::vector<Arguments::Given> given;
  const auto option = std::ranges::find(words, "--db");
  if (words.end() - option > 1) given.push_back({"db", {option[1]}});
  std::vector<std::string> names;
  try {
    for (const RunInfo& run : Store(database_path(Arguments({}, given)), Store::Access::Read).runs()) {
      names.push_back(printable(run.name));
    }
  } catch (const Error&) {
    return {};  // no database, so no names
  }
  return names;
}

std::vector<std::string> candidates_within(const Subcommand& command, const std::vector<std::string>& words) {
  std::vector<std::string> flags = {"--help"};
  for (const Option& option : command.options) {
    flags.push_back("--" + long_name(option));
    if (words.end()[-2] == flags.back() && option.takes != Takes::Nothing && !words.back().starts_with('-')) {
      return option.choices.empty() ? std::vector<std::string>{any_file} : option.choices;
    }
  }
  if (words.back().starts_with('-')) return flags;
  const auto takes = [&](std::string_view operand) { return command.operands.find(operand) != std::string::npos; };
  std::vector<std::string> operands;
  if (takes("RUN") || takes("BEFORE")) operands = stored_run_names(words);
  operands.emplace_back(any_file);
  return operands;
}

}  // namespace

std::vector<std::string> completions(const std::vector<std::string>& words) {
  std::vector<std::string> candidates;
  if (words.empty()) return candidates;
  for (const CommandGroup& group : command_groups()) {
    for (const Subcommand& command : group.commands) {
      if (words.size() == 1 || words.front() == "help") {
        candidates.push_back(command.name);
      } else if (command.name == words.front()) {
        candidates = candidates_within(command, words);
      }
    }
  }
  std::erase_if(candidates,
                [&](const std::string& word) { return word != any_file && !word.starts_with(words.back()); });
  return candidates;
}

}  // namespace fossilstat::cli
