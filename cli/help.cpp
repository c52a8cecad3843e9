#include "cli/help.h"

#include <fmt/core.h>

#include "cli/parse.h"

namespace fossilstat::cli {

std::vector<CommandGroup> command_groups() {
  return {{"Runs", {run_command(), runs_command(), rm_command(), merge_command(), worker_command()}},
          {"Crashes", {failures_command(), debug_command(), reduce_command()}},
          {"Reports",
           {report_command(), explain_command(), show_command(), diff_command(), export_command(), import_command()}},
          {"Patches and nightlies",
           {ab_command(), series_command(), bisect_command(), execute_command(), time_command(), gate_command(),
            history_command()}},
          {"Archives", {info_command(), pack_command(), extract_command()}},
          {"The builtin compiler", {passes_command(), compile_command()}}};
}

std::string program_help() {
  std::string text =
      "Usage: fossilstat COMMAND [OPTIONS]\n\n"
      "Replays captured Vulkan pipelines through a compiler and compares the statistics of two runs.\n";
  for (const CommandGroup& group : command_groups()) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Subcommand& command : group.commands) text += fmt::format("  {:10}{}\n", command.name, command.summary);
  }
  return text + "\n'fossilstat COMMAND --help' gives a command's options and examples.\n";
}

std::string command_help(const Subcommand& command) {
  std::string text =
      fmt::format("Usage: fossilstat {} {} [OPTIONS]\n\n{}.\n\n", command.name, command.operands, command.summary);
  if (!command.description.empty()) text += command.description + "\n\n";
  text += describe_options(command) + "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  return text;
}

}  // namespace fossilstat::cli
