#include <algorithm>
#include <array>

#include "cli/command.h"
#include "cli/runs/replay_options.h"
#include "compiler/start.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "replay/summary.h"

namespace fossilstat::cli {
namespace {

Shard read_shard(const Arguments& arguments) {
  const std::string text = arguments.text("shard").value_or("1/1");
  const std::vector<std::string_view> parts = split(text, '/');
  const auto number = [&](size_t i) {
    return parts.size() == 2 ? parse_number<uint16_t>(trim(parts[i])).value_or(0) : 0U;
  };
  const Shard shard{number(0), number(1)};
  if (shard.index < 1 || shard.index > shard.count)
    throw Error("--shard takes I/N with I from 1 to N, such as 2/4, not '{}'", text);
  return shard;
}

ReplayRequest read_run_request(const Arguments& arguments) {
  const ci::Config config = ci::find_config();
  const std::vector<std::string>& operands = arguments.operands();
  return {.name = read_new_run_name(arguments),
          .corpus = read_corpus({operands.begin() + 1, operands.end()}, config),
          .settings = read_compiler_settings(arguments, config.compiler),
          .tags = read_tags(arguments),
          .limits = read_limits(arguments, default_limits(config)),
          .shard = read_shard(arguments),
          .use_cache = !arguments.has("no-cache"),
          .keep_assembly = arguments.has("keep-asm"),
          .replace = arguments.has("force"),
          .verify_percent = arguments.real("verify", 0, 100).value_or(0),
          .verbose = arguments.has("verbose")};
}

int exit_status_of(const ReplaySummary& summary) {
  const RunInfo& run = summary.run;
  // Other shards may hold all that compiles; merge checks the whole.
  if (run.shard.count == 1) refuse_if_nothing_compiled(run);
  return run.faults() > 0 || !summary.unstable.empty() ? exit_bad_news : exit_done;
}

// As after `fossilstat run *`. A folder's plain name is a fair name for a run too, so this is no error.
void warn_if_name_holds_archives(const ReplayRequest& request) {
  std::error_code absent;
  const std::array folder = {Path(request.name)};
  if (!is_directory(folder[0], absent)) return;
  const std::vector<ArchiveLocation> named = find_sources(folder).archives;
  if (named.empty()) return;
  const auto is_named = [&](const ArchiveLocation& archive) { return equivalent(archive.path, named[0].path, absent); };
  if (std::ranges::any_of(find_sources(request.corpus).archives, is_named)) return;
  print_warning(fmt::format("'{}' is taken as the run's name, so the archives in that folder are not replayed",
                            printable(request.name)));
}

int run_main(const Arguments& arguments) {
  const bool forced = arguments.has("force");
  if (const RunTags tags = read_tags(arguments); !tags.branch.empty() || (forced && exists(database_path(arguments)))) {
    Store(database_path(arguments), Store::Access::Create)
        .announce({.name = read_new_run_name(arguments), .tags = tags, .shard = read_shard(arguments)}, forced);
  }
  const ReplayRequest request = read_run_request(arguments);
  warn_if_name_holds_archives(request);
  if (const std::string variable = driver_variable_in_use(request.settings);
      request.settings.compiler.empty() && !variable.empty()) {
    print_note(fmt::format(
        "note: using the builtin compiler, which ignores {}; for a driver, add --compiler radv or --compiler vulkan",
        variable));
  }
  Store store(database_path(arguments), Store::Access::Create);
  const ReplaySummary summary = replay(store, request);
  print_result(describe(summary));
  return exit_status_of(summary);
}

}  // namespace

Subcommand run_command() {
  const std::vector<Option> own = {
      {"no-cache", Takes::Nothing, "", "compile everything, whatever other runs have stored"},
      {"keep-asm", Takes::Nothing, "", "store each shader's assembly, for show and diff"},
      {"shard", Takes::One, "I/N", "replay only the I-th of N parts of the corpus, from 1"},
      {"force", Takes::Nothing, "", "once finished, replace a run of this name that had another compiler or corpus"},
      {"verify", Takes::One, "PERCENT", "compile a sample again and name the pipelines whose result differs"},
      {"verbose,v", Takes::Nothing, "", "show what the compiler prints for each pipeline that it compiles"},
  };
  return {.name = "run",
          .operands = "NAME PATH...",
          .least_operands = 1,
          .most_operands = any_number,
          .summary = "Replay archives, or folders of them, as the run NAME",
          .description =
              "A result is reused when the very same compiler has compiled the very same pipeline, so the same\n"
              "command resumes an interrupted run. With no PATH, the corpus comes from fossilstat.toml.",
          .options = compiler_options() + limit_options() + own + tag_options() + database_options(),
          .examples = {"fossilstat run before fossils --compiler radv --gpu navi21",
                       "fossilstat run after fossils --compiler radv --env ACO_DEBUG=nosched",
                       "fossilstat run off fossils --disable constant-exec"},
          .run = run_main};
}

}  // namespace fossilstat::cli
