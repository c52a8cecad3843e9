#include "cli/corpus/corpus.h"
#include "core/error.h"

namespace fossilstat::cli {

Path corpus_output(const Arguments& arguments) {
  const std::optional<std::string> output = arguments.text("output");
  if (!output) throw Error("name the archive to write with -o FILE");
  for (const std::string& input : arguments.operands()) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, *output, absent))
      throw Error("{} is an input; choose another name for -o", *output);
  }
  return *output;
}

std::vector<Subcommand> corpus_commands() { return {info_command(), pack_command(), extract_command()}; }

}  // namespace fossilstat::cli
