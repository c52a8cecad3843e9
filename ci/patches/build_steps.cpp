#include "ci/patches/build_steps.h"

#include "ci/config/placeholders.h"
#include "core/interrupt.h"
#include "core/text.h"
#include "replay/progress.h"

namespace fossilstat::ci {
namespace {

std::string last_lines(std::string_view output) {
  constexpr size_t shown = 60;
  const std::vector<std::string_view> lines = split(trim(output), '\n');
  const size_t first = lines.size() > shown ? lines.size() - shown : 0;
  return join(std::vector<std::string>(lines.begin() + first, lines.end()), "\n");
}

CommandResult run_with_progress(Command command) {
  StatusLine progress;
  command.merge_output = true;
  command.on_wait = [&](std::string_view line) { progress.show(line); };
  return run_command(command);
}

}  // namespace

std::string BuildPlace::expand(const std::string& text) const {
  return substitute(text, {{"{source}", source}, {"{build}", build}, {"{config}", config_folder}});
}

void run_steps(const BuildRecipe::Commands& steps, const Environment& variables, const BuildPlace& place,
               const Commit& commit, const Path& log) {
  for (const std::vector<std::string>& step : steps) {
    std::vector<std::string> words;
    std::string shown;
    for (const std::string& word : step) {
      words.push_back(place.expand(word));
      shown += " " + shell_quote(words.back());
    }
    Command command = command_outside_git(place.source, words);
    for (const auto& [name, value] : variables) command.environment[name] = place.expand(value);
    const CommandResult result = run_with_progress(std::move(command));
    check_interrupt();
    if (result.status == 0) continue;
    write_file(log, result.out);
    throw BuildFailed("{} does not build\n${}\n{}\nit ended with status {}; its whole output is in {}", commit.title(),
                      shown, last_lines(result.out), result.status, log.string());
  }
}

}  // namespace fossilstat::ci
