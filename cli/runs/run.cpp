#include <algorithm>
#include <array>

#include "ci/patches/measure.h"
#include "ci/patches/workshop.h"
#include "cli/command.h"
#include "cli/runs/replay_options.h"
#include "compiler/start.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "replay/plan.h"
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

ReplayRequest read_run_request(const Arguments& arguments, const ci::Config& config) {
  const std::vector<std::string>& operands = arguments.operands();
  return {.name = read_new_run_name(arguments),
          .corpus = read_corpus({operands.begin() + 1, operands.end()}, config),
          .settings = read_compiler_settings(arguments, config.compiler),
          .tags = read_tags(arguments),
          .limits = read_limits(arguments, default_limits(config)),
          .shard = read_shard(arguments),
          .select = read_selector(arguments),
          .use_cache = !arguments.has("no-cache"),
          .keep_assembly = arguments.has("keep-asm"),
          .replace = arguments.has("force"),
          .verify_percent = arguments.real("verify", 0, 100).value_or(0),
          .verbose = arguments.has("verbose")};
}

int exit_status_of(const ReplaySummary& summary) {
  const RunInfo& run = summary.run;
  // Other shards may hold all that compiles; merge checks the whole.
  if (run.shard.count == 1 && !summary.stopped) refuse_if_nothing_compiled(run);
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

// The checkout whose build is the compiler, if any.
std::optional<ci::Git> checkout_to_build(const Arguments& arguments, const ci::Config& config,
                                         const CompilerSettings& settings) {
  if (!config.build || arguments.has("no-build") || !settings.icd.empty() || !settings.worker.empty())
    return std::nullopt;
  std::string reason = "it makes another driver";
  try {
    if (config.build->reaches(settings)) return ci::repository_to_build(config);
  } catch (const Error&) {
    if (!config.build->repository.empty()) throw;
    reason = "this folder is in no checkout";
  }
  print_note(fmt::format("note: using the installed compiler and not [build], as {}", reason));
  return std::nullopt;
}

int run_main(const Arguments& arguments) {
  const std::vector<std::string> gpus = read_gpus(arguments);
  std::vector<std::string> names(std::max<size_t>(gpus.size(), 1), read_new_run_name(arguments));
  for (size_t i = 0; gpus.size() > 1 && i < gpus.size(); ++i) names[i] = ci::name_for_gpu(names[i], gpus[i]);
  const bool forced = arguments.has("force");
  if (const RunTags tags = read_tags(arguments); !tags.branch.empty() || (forced && exists(database_path(arguments)))) {
    Store store(database_path(arguments), Store::Access::Create);
    for (const std::string& name : names)
      store.announce({.name = name, .tags = tags, .shard = read_shard(arguments)}, forced);
  }
  const ci::Config config = ci::find_config();
  ReplayRequest request = read_run_request(arguments, config);
  const std::optional<ci::Git> checkout = checkout_to_build(arguments, config, request.settings);
  warn_if_name_holds_archives(request);
  if (const std::string variable = driver_variable_in_use(request.settings);
      request.settings.compiler.empty() && !checkout && !variable.empty()) {
    print_note(fmt::format(
        "note: using the builtin compiler, which ignores {}; for a driver, add --compiler radv or --compiler vulkan",
        variable));
  }
  Store store(database_path(arguments), Store::Access::Create);
  std::optional<ci::Workshop> workshop;
  if (checkout) {
    const InterruptGuard guard;
    if (request.select) make_plan(request, 1);  // a mistyped name should not wait for the build
    workshop.emplace(*checkout, config, store);
    request = workshop->build(workshop->working_tree(), request);
  }
  const ci::FailureLimit limit = read_failure_limit(arguments);
  int status = exit_done;
  for (size_t i = 0; i < names.size(); ++i) {
    request.name = names[i];
    if (!gpus.empty()) request.settings.gpu = gpus[i];
    ci::Watch watch(limit);
    request.watcher = limit.most ? &watch : nullptr;
    const ReplaySummary summary = replay(store, request);
    print_result(describe(summary) + (summary.stopped ? "Stopped at --max-failures, so the run is partial.\n" : ""));
    status = std::max(status, exit_status_of(summary));
    request.warn_of_corpus = false;
    ci::stay_with_compiler(request, summary.run);
  }
  return status;
}

}  // namespace

Subcommand run_command() {
  const std::vector<Option> own = {
      {"no-cache", Takes::Nothing, "", "compile everything, whatever other runs have stored"},
      {"no-build", Takes::Nothing, "", "use the installed compiler, though fossilstat.toml has a [build]"},
      {"keep-asm", Takes::Nothing, "", "store each shader's assembly, for show and diff"},
      {"shard", Takes::One, "I/N", "replay only the I-th of N parts of the corpus, from 1"},
      {"force", Takes::Nothing, "", "once finished, replace a run of this name that had another compiler or corpus"},
      {"verify", Takes::One, "PERCENT", "compile a sample again and name the pipelines whose result differs"},
      {"verbose,v", Takes::Nothing, "", "show what the compiler prints for each pipeline that it compiles"},
  };
  return {
      .name = "run",
      .operands = "NAME PATH...",
      .least_operands = 1,
      .most_operands = any_number,
      .summary = "Replay archives, or folders of them, as the run NAME",
      .description =
          "A result is reused when the very same compiler has compiled the very same pipeline, so the same\n"
          "command resumes an interrupted run. With no PATH, the corpus comes from fossilstat.toml.\n"
          "If that file has a [build], the compiler is built from the working tree. Several GPUs give runs NAME-GPU.",
      .options = compiler_options() + limit_options() + narrowing_options() + own + tag_options() + database_options(),
      .examples = {"fossilstat run before fossils --compiler radv --gpu navi21",
                   "fossilstat run after fossils --compiler radv --env ACO_DEBUG=nosched",
                   "fossilstat run off fossils --disable constant-exec"},
      .run = run_main};
}

}  // namespace fossilstat::cli
