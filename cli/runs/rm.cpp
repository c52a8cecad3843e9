#include <algorithm>
#include <ctime>

#include "cli/command.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/store.h"

namespace fossilstat::cli {
namespace {

int64_t parse_age_seconds(const std::string& text) {
  constexpr int64_t hour = 3600;
  constexpr std::pair<std::string_view, int64_t> units[] = {
      {"hours", hour}, {"days", 24 * hour}, {"weeks", 168 * hour}};
  const std::string lower = to_lower(text);
  const size_t digits = std::min(lower.find_first_not_of("0123456789"), lower.size());
  const std::optional<uint32_t> count = parse_number<uint32_t>(std::string_view(lower).substr(0, digits));
  const std::string_view unit = digits == lower.size() ? "days" : trim(std::string_view(lower).substr(digits));
  for (const auto& [name, seconds] : units) {
    if (count && !unit.empty() && name.starts_with(unit)) return *count * seconds;
  }
  throw Error("--older-than takes an age such as 90d, 12w or 36h, not '{}'", text);
}

// A branch's latest passing run is what the next nightly is judged against, however old it is.
bool is_current_baseline(const RunInfo& run, const std::vector<RunInfo>& runs) {
  const auto passed = [](const RunInfo& other) { return other.passed_gate == true && other.is_whole(); };
  const auto supersedes = [&](const RunInfo& other) {
    return &other > &run && passed(other) && other.tags.branch == run.tags.branch &&
           other.compiler.gpu == run.compiler.gpu && other.compiler.family == run.compiler.family;
  };
  return passed(run) && !run.tags.branch.empty() && std::ranges::none_of(runs, supersedes);
}

std::vector<std::string> runs_older_than(const Store& store, int64_t age, const std::optional<std::string>& branch) {
  std::vector<std::string> names;
  const std::vector<RunInfo> runs = store.runs();
  for (const RunInfo& run : runs) {
    if (run.tags.date >= std::time(nullptr) - age || (branch && run.tags.branch != *branch)) continue;
    if (is_current_baseline(run, runs)) {
      print_note(fmt::format("kept '{}': it is the latest passing run of {}", run.name, run.tags.branch));
    } else {
      names.push_back(run.name);
    }
  }
  return names;
}

int rm_main(const Arguments& arguments) {
  std::vector<std::string> names = arguments.operands();
  const std::optional<std::string> age = arguments.text("older-than");
  if (names.empty() != age.has_value()) throw Error("name the runs to remove, or give --older-than, but not both");
  if (!age && arguments.has("branch")) throw Error("--branch goes with --older-than");

  Store store(database_path(arguments), Store::Access::Write);
  if (age) names = runs_older_than(store, parse_age_seconds(*age), arguments.text("branch"));
  for (const std::string& name : names) store.get(name);
  const bool dry = arguments.has("dry-run");
  if (!dry) store.remove(names);
  for (const std::string& name : names)
    print_result(fmt::format("{} '{}'\n", dry ? "would remove" : "removed", printable(name)));
  return exit_done;
}

}  // namespace

Subcommand rm_command() {
  const std::vector<Option> own = {
      {"older-than", Takes::One, "AGE",
       "remove the runs older than this, such as 90d, but for each branch's latest passing run"},
      {"branch", Takes::One, "NAME", "with --older-than: only runs of this branch"},
      {"dry-run", Takes::Nothing, "", "only say what would be removed"},
  };
  return {.name = "rm",
          .operands = "[RUN...]",
          .most_operands = any_number,
          .summary = "Remove runs and free their space",
          .options = own + database_options(),
          .examples = {"fossilstat rm before after", "fossilstat rm --older-than 90d"},
          .run = rm_main};
}

}  // namespace fossilstat::cli
