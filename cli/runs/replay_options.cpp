#include "cli/runs/replay_options.h"

#include <algorithm>
#include <ctime>

#include "cli/reports/sides.h"
#include "core/compiler_table.h"
#include "core/error.h"
#include "core/text.h"
#include "replay/selection.h"

namespace fossilstat::cli {
namespace {

// A bare name is left for the dynamic loader or $PATH to find, unless there is such a file here.
std::string anchored_path(const std::string& path) {
  const bool is_path = path.find('/') != std::string::npos || std::filesystem::exists(path);
  return is_path ? std::filesystem::absolute(path).lexically_normal().native() : path;
}

// A GPU of one vendor means nothing to another's driver.
bool may_have_gpu(const std::string& compiler, const std::string& gpu) {
  const CompilerRow* row = &compiler_for({.compiler = compiler});
  return !row->imitates_gpus() || row->knows(gpu);
}

uint64_t parse_memory_size(const std::string& text) {
  const std::string lower = to_lower(text);
  const size_t unit_start = std::min(lower.find_first_not_of("0123456789."), lower.size());
  const std::optional<double> number = parse_number<double>(std::string_view(lower).substr(0, unit_start));
  const std::string_view unit = trim(std::string_view(lower).substr(unit_start));
  double bytes = number.value_or(0);
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (matches && bytes >= 1 << 20 && bytes < 1e18) return static_cast<uint64_t>(bytes);
    bytes *= 1024;
  }
  throw Error("--memory-limit takes a size of at least 1M, such as 512M or 4G, not '{}'", text);
}

int64_t parse_run_date(const std::string& text) {
  for (const char* format : {"%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M:%S %z", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S",
                             "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    tm parts{};
    const char* end = strptime(text.c_str(), format, &parts);
    if (end == nullptr || *end != '\0' || parts.tm_year < 71) continue;
    const tm typed = parts;
    const int64_t seconds = timegm(&parts);
    if (parts.tm_mday == typed.tm_mday) return seconds - typed.tm_gmtoff;  // February 30 would roll over
  }
  throw Error("--date takes a date such as 2026-01-31 or 2026-01-31T02:00:00Z, not '{}'", text);
}

}  // namespace

std::vector<Option> compiler_options() {
  return {
      {"compiler", Takes::One, "NAME",
       "builtin (default), a Mesa driver such as radv or radeonsi (needs no GPU), vulkan or gl", compiler_names()},
      {"gpu", Takes::Repeated, "NAME", "the GPUs to compile for, as the driver calls them, such as navi21,polaris10"},
      {"icd", Takes::One, "FILE", "the driver's ICD file; for a GL driver, the folder of Mesa's libraries"},
      {"preload", Takes::Repeated, "LIB", "preload a library, such as a drm shim, into the workers"},
      {"env", Takes::Repeated, "KEY=VALUE", "set a variable for the workers"},
      {"disable", Takes::Repeated, "PASS", "switch off a pass of the builtin compiler"},
      {"worker", Takes::One, "PROGRAM", "compile in another build of fossilstat"},
  };
}

CompilerSettings read_compiler_settings(const Arguments& arguments, CompilerSettings defaults) {
  CompilerSettings settings = std::move(defaults);
  if (const auto compiler = arguments.text("compiler")) {
    // One compiler's driver and passes mean nothing to another.
    if (!settings.compiler.empty() && settings.compiler != to_lower(*compiler))
      settings = {.gpu = may_have_gpu(to_lower(*compiler), settings.gpu) ? settings.gpu : ""};
    settings.compiler = to_lower(*compiler);
  }
  if (const std::vector<std::string> gpus = read_gpus(arguments); !gpus.empty()) settings.gpu = gpus.front();
  if (const auto icd = arguments.text("icd")) settings.icd = std::filesystem::absolute(*icd).lexically_normal();
  if (const auto worker = arguments.text("worker")) settings.worker = anchored_path(*worker);
  for (const std::string& library : arguments.texts("preload")) settings.preloads.push_back(anchored_path(library));
  for (const std::string& list : arguments.texts("disable")) {
    for (const std::string_view pass : split(list, ',')) settings.disabled_passes.emplace_back(trim(pass));
  }
  for (const std::string& assignment : arguments.texts("env")) {
    const size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos) {
      // What was typed may be a secret without its name.
      throw Error("--env takes KEY=VALUE, and one has no {}", equals == 0 ? "KEY" : "'='");
    }
    settings.environment[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  if (compiler_for(settings).api != Api::Builtin) settings.compiler = compiler_for(settings).name;
  return settings;
}

std::vector<Option> limit_options() {
  return {
      {"num-threads,j", Takes::One, "N", "worker processes (default: one for each core that may be used)"},
      {"timeout", Takes::One, "SECONDS", "time limit for one pipeline (default: 120)"},
      {"memory-limit", Takes::One, "SIZE", "memory limit for one worker, such as 4G"},
  };
}

ReplayLimits read_limits(const Arguments& arguments, ReplayLimits defaults) {
  defaults.jobs = arguments.integer("num-threads", 1, 4096).value_or(defaults.jobs);
  defaults.timeout_seconds = arguments.real("timeout", 0.01, 1e7).value_or(defaults.timeout_seconds);
  if (const auto size = arguments.text("memory-limit")) defaults.memory_bytes = parse_memory_size(*size);
  return defaults;
}

ReplayLimits default_limits(const ci::Config& config) {
  ReplayLimits limits;
  limits.jobs = config.jobs.value_or(limits.jobs);
  limits.timeout_seconds = config.timeout_seconds.value_or(limits.timeout_seconds);
  if (!config.memory_limit.empty()) limits.memory_bytes = parse_memory_size(config.memory_limit);
  return limits;
}

std::vector<Option> narrowing_options() {
  return {{"apps", Takes::Several, "NAME...", "replay only these applications, or folders of them"},
          {"pipeline", Takes::Several, "HASH...", "replay only these pipelines"},
          {"max-failures", Takes::One, "N", "stop after N new crashes, hangs and failures; 0 for never"}};
}

Selector read_selector(const Arguments& arguments) {
  return select_named(arguments.texts("apps"), read_list(arguments, "pipeline"));
}

ci::FailureLimit read_failure_limit(const Arguments& arguments) { return {arguments.integer("max-failures")}; }

std::vector<std::string> read_gpus(const Arguments& arguments) {
  std::vector<std::string> gpus;
  const CompilerRow* row = &compiler_for({.compiler = to_lower(arguments.text("compiler").value_or(""))});
  const auto usual = [&](const std::string& gpu) { return row->usual_spelling(gpu); };
  for (const std::string& typed : read_list(arguments, "gpu")) {
    if (std::ranges::count(gpus, usual(to_lower(typed)), usual) == 0) gpus.push_back(to_lower(typed));
  }
  return gpus;
}

std::string read_new_run_name(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  if (std::ranges::count(operands, operands.front()) > 1) return operands.front();
  const Path name = operands.front();
  std::error_code absent;
  const std::filesystem::file_status status = std::filesystem::status(name, absent);
  if (exists(status) && (name.has_parent_path() || (name.has_extension() && !is_directory(status)))) {
    throw Error("the run's name comes first, but '{}' is a {}; put a name before it", name.native(),
                is_directory(status) ? "folder" : "file");
  }
  return name;
}

std::vector<Path> read_corpus(const std::vector<std::string>& typed, const ci::Config& config) {
  if (!typed.empty()) return {typed.begin(), typed.end()};
  if (config.corpus.empty()) throw Error("name the archives or folders to replay, or set corpus in fossilstat.toml");
  return config.corpus;
}

std::vector<Option> tag_options() {
  return {
      {"commit", Takes::One, "HASH", "record the compiler's git commit"},
      {"branch", Takes::One, "NAME", "record its branch"},
      {"label", Takes::Repeated, "TEXT", "record a label"},
      {"date", Takes::One, "DATE", "record this date (ISO 8601, UTC) in place of now"},
  };
}

RunTags read_tags(const Arguments& arguments, RunTags defaults) {
  defaults.commit = arguments.text("commit").value_or(defaults.commit);
  defaults.branch = arguments.text("branch").value_or(defaults.branch);
  if (arguments.has("label")) defaults.labels = arguments.texts("label");
  if (const auto date = arguments.text("date")) defaults.date = parse_run_date(*date);
  return defaults;
}

}  // namespace fossilstat::cli
