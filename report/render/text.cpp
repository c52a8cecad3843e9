#include "report/render/text.h"

#include <algorithm>
#include <cctype>

#include "core/compiler_table.h"
#include "core/text.h"

namespace fossilstat::rendering {

std::string tinted(std::string_view text, Tint tint, bool colour) {
  constexpr std::array<std::string_view, 4> codes = {"", "1;32", "31", "1;33"};
  if (!colour || tint == Tint::Plain) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", codes[static_cast<size_t>(tint)], text);
}

Tint tint_of(const Compared& statistic, const Change& change) {
  if (!change.changed()) return Tint::Plain;
  return statistic.is_better(change) ? Tint::Good : Tint::Bad;
}

std::string capitalised(std::string_view text) {
  std::string result(text);
  if (!result.empty()) result[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(result[0])));
  return result;
}

std::string fossil_percent(const Change& change) {
  return change.after == Number() && change.before > change.after ? "-inf%" : change.percent();
}

std::string delta_text(const Change& change) {
  return (change.after < change.before ? "" : "+") + change.delta().text();
}

std::string affected_share(const Comparison& comparison) {
  const auto all = static_cast<double>(std::max<size_t>(comparison.shaders.size(), 1));
  return fmt::format("{:.2f}%", static_cast<double>(comparison.affected) / all * 100);
}

std::string total_lines(const Comparison& comparison, Change Compared::*sum, bool colour) {
  std::string out;
  for (const Compared& statistic : comparison.statistics) {
    const Change& change = statistic.*sum;
    if (!change.changed()) continue;
    const auto percent = [&](Number delta) {
      const Change part{change.before, change.before + delta};
      return tinted(fossil_percent(part), tint_of(statistic, part), colour);
    };
    append(out, "{}: {} -> {} ({})", printable(statistic.info.name), change.before.text(), change.after.text(),
           percent(change.delta()));
    if (statistic.helped > 0 && statistic.hurt > 0) {
      append(out, "; split: {}, {}", percent(statistic.helped_delta), percent(statistic.hurt_delta));
    }
    out += '\n';
  }
  return out;
}

std::vector<size_t> changed_statistics(const Comparison& comparison) {
  std::vector<size_t> indices;
  for (size_t i = 0; i < comparison.statistics.size(); ++i) {
    if (comparison.statistics[i].any_change()) indices.push_back(i);
  }
  return indices;
}

std::vector<const App*> affected_apps(const Comparison& comparison, size_t limit) {
  std::vector<const App*> apps;
  for (const App& app : comparison.apps) {
    if (app.affected > 0) apps.push_back(&app);
  }
  std::ranges::stable_sort(apps, std::greater(), &App::affected);
  apps.resize(std::min(apps.size(), limit));
  std::ranges::sort(apps, {}, &App::name);
  return apps;
}

std::string selection_text(const Selection& selection) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view noun, const std::vector<std::string>& names) {
    if (!names.empty()) parts.push_back(fmt::format("{}{} {}", noun, names.size() > 1 ? "s" : "", join(names, ", ")));
  };
  add("application", selection.apps);
  add("stage", selection.stages);
  add("statistic", selection.statistics);
  if (selection.unique) parts.emplace_back("unique shaders");
  return join(parts, "; ");
}

std::string gpu_title(const Comparison& comparison) {
  for (const Side side : {Side::After, Side::Before}) {
    const CompilerInfo& compiler = comparison.runs[side]->info.compiler;
    if (!compiler.gpu.empty()) return compiler_of_family(compiler.family).title_of(compiler.gpu);
    if (!compiler.device.empty()) return capitalised(compiler.device);
  }
  return "";
}

std::string page_title(const Comparison& comparison, const RenderOptions& options) {
  if (!options.titles.empty()) return options.titles.front();
  const std::string gpu = gpu_title(comparison);
  return "Shader statistics" + (gpu.empty() ? "" : " for " + gpu);
}

std::string run_description(const Comparison& comparison, Side side) {
  constexpr size_t commit_digits = 12;
  const RunInfo& run = comparison.runs[side]->info;
  std::vector<std::string> parts = {comparison.family[side], run.compiler.version, run.compiler.gpu};
  if (run.origin != RunOrigin::Replay)
    parts.emplace_back(run.origin == RunOrigin::Log ? "shader-db log" : "Fossilize CSV");
  for (const std::string& pass : run.settings.disabled_passes) parts.push_back("without " + pass);
  for (const auto& [name, value] : run.settings.environment) parts.push_back(name + '=' + value);
  if (!run.tags.commit.empty()) parts.push_back("commit " + run.tags.commit.substr(0, commit_digits));
  std::erase(parts, "");
  return join(parts, ", ");
}

}  // namespace fossilstat::rendering
