#include <csignal>
#include <exception>

#include "cli/complete.h"
#include "cli/help.h"
#include "cli/manual.h"
#include "cli/parse.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat::cli {
namespace {

Subcommand find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const CommandGroup& group : command_groups()) {
    for (const Subcommand& command : group.commands) {
      if (command.name == name) return command;
      names.push_back(command.name);
    }
  }
  throw Error("there is no command '{}'{}\nsee 'fossilstat --help'", name, suggestion(name, names));
}

int dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print_note(program_help());
    return exit_could_not;
  }
  const std::string& first = words.front();
  if (first == "--version") {
    print_result("fossilstat " FOSSILSTAT_VERSION "\n");
    return exit_done;
  }
  // These two serve the installed manual page and the shells' completion scripts.
  if (first == "--manual") {
    print_result(manual_page());
    return exit_done;
  }
  if (first == "--complete") {
    for (const std::string& candidate : completions({words.begin() + 1, words.end()})) print_result(candidate + "\n");
    return exit_done;
  }
  if (first == "--help" || first == "-h" || first == "help") {
    print_result(words.size() == 1 ? program_help() : command_help(find_command(words[1])));
    return exit_done;
  }
  const Subcommand command = find_command(first);
  const Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
  if (!arguments.has("help")) return command.run(arguments);
  print_result(command_help(command));
  return exit_done;
}

}  // namespace
}  // namespace fossilstat::cli

int main(int argc, char** argv) {
  try {
    return fossilstat::cli::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fossilstat::print_note(std::string("fossilstat: ") + error.what());
    // A shell stops a script or a loop only when its child died of the signal.
    if (const int signal = fossilstat::pending_interrupt()) std::raise(signal);
    return fossilstat::cli::exit_could_not;
  }
}
