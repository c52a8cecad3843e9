#include "cli/automation/commands.h"

#include <algorithm>

#include "cli/reports/sides.h"
#include "cli/runs/replay_options.h"
#include "core/error.h"
#include "core/text.h"
#include "replay/plan.h"
#include "report/render.h"

namespace fossilstat::cli {

std::vector<Option> workload_options() {
  const std::vector<Option> own = {
      {"corpus", Takes::Repeated, "PATH", "an archive, or a folder of them (default: 'corpus' in fossilstat.toml)"},
      {"no-cache", Takes::Nothing, "", "build every revision and compile every pipeline again"},
      {"keep-asm", Takes::Nothing, "", "store the assembly, for show and diff"},
  };
  return own + narrowing_options() + compiler_options() + limit_options() + side_options();
}

ci::Workload read_workload(const Arguments& arguments, const ci::Config& config, const std::string& label) {
  ci::Workload workload{.label = label, .catalogue = read_catalogue(arguments), .limit = read_failure_limit(arguments)};
  if (!arguments.has("corpus") && config.corpus.empty())
    throw Error("name the captures with --corpus, or as 'corpus' in fossilstat.toml");
  workload.request.corpus = read_corpus(arguments.texts("corpus"), config);
  // Found now, and not after the first build.
  for (const Path& path : workload.request.corpus) {
    if (!std::filesystem::exists(path)) throw Error("{}: no such archive or folder", path.string());
  }
  workload.request.settings = read_compiler_settings(arguments, config.compiler);
  workload.request.limits = read_limits(arguments, default_limits(config));
  workload.request.use_cache = !arguments.has("no-cache");
  workload.request.keep_assembly = arguments.has("keep-asm");
  workload.request.select = read_selector(arguments);
  if (workload.request.select) make_plan(workload.request, 1);
  workload.gpus = read_gpus(arguments);
  for (const std::string& gpu : config.gpus) {
    const bool applies = !arguments.has("gpu") && !workload.request.settings.gpu.empty();
    if (applies && std::ranges::count(workload.gpus, gpu) == 0) workload.gpus.push_back(gpu);
  }
  if (workload.gpus.empty()) workload.gpus.emplace_back();
  return workload;
}

ci::Workload read_revision_workload(const Arguments& arguments, const ci::Config& config, const std::string& label) {
  if (arguments.has("icd") || arguments.has("worker")) {
    throw Error("{} measures the compiler that each commit builds; set 'icd' or 'worker' in [build] instead", label);
  }
  return read_workload(arguments, config, label);
}

std::vector<Option> block_options() {
  return {{"format", Takes::One, "NAME", "commit (default) or shader-db-commit, which a GL driver always gets"},
          {"title", Takes::Repeated, "TEXT", "the block's title; give one for each GPU"}};
}

std::string BlockStyle::render(const std::vector<Comparison>& comparisons) const {
  const RenderOptions options{.titles = titles};
  return shader_db ? render_shader_db_commit(comparisons, options) : render_commit(comparisons, options);
}

BlockStyle read_block_style(const Arguments& arguments, const ci::Workload& workload) {
  const std::vector<std::string> formats = {"commit", "shader-db-commit"};
  const std::string format = arguments.text("format").value_or(formats[0]);
  if (std::ranges::count(formats, format) == 0) {
    throw Error("--format takes commit or shader-db-commit, not '{}'{}", format, suggestion(format, formats));
  }
  BlockStyle style{.shader_db = format == formats[1] || compiler_for(workload.request.settings).api == Api::Gl,
                   .titles = arguments.texts("title")};
  if (!style.titles.empty() && style.titles.size() != workload.gpus.size()) {
    throw Error("give --title once for each GPU: that is {}", counted(workload.gpus.size(), "time"));
  }
  return style;
}

std::vector<Option> policy_options() {
  return {{"policy", Takes::One, "FILE", "limits, in TOML (default: 'policy' in fossilstat.toml)"}};
}

ci::Policy read_policy_option(const Arguments& arguments, const ci::Config& config) {
  if (const std::optional<std::string> file = arguments.text("policy")) return ci::read_policy(*file);
  return config.policy.empty() ? ci::default_policy() : ci::read_policy(config.policy);
}

}  // namespace fossilstat::cli
