#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ci/timing/timing.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

std::string with_interval(const CostChange& change) {
  return fmt::format("{:+.1f}% ({:+.1f}% to {:+.1f}%)", change.percent, change.low(), change.high());
}

std::string amounts(const CostChange& change, Effort effort) {
  const bool is_time = effort == Effort::CpuNanoseconds;
  return fmt::format("{:.1f} -> {:.1f} {}", change.mean.before / 1e6, change.mean.after / 1e6,
                     is_time ? "ms" : "million");
}

std::string timing_table(std::string_view title, std::span<const NamedChange> rows, Effort effort) {
  constexpr size_t most_rows = 10;
  if (rows.empty()) return "";
  const std::span shown = rows.first(std::min(rows.size(), most_rows));
  size_t width = 0;
  for (const NamedChange& row : shown) width = std::max(width, printable(row.name).size());
  std::string text = fmt::format("\n{}:\n", title);
  for (const NamedChange& row : shown) {
    text += fmt::format("  {:{}}  {:30}  {}\n", printable(row.name), width, with_interval(row.change),
                        amounts(row.change, effort));
  }
  return shown.size() == rows.size() ? text
                                     : text + fmt::format("  and {} more, in --json\n", rows.size() - shown.size());
}

nlohmann::ordered_json change_json(const CostChange& change) {
  return {{"change_percent", change.percent},
          {"interval", {change.low(), change.high()}},
          {"before", change.mean.before},
          {"after", change.mean.after}};
}

nlohmann::ordered_json changes_json(const std::vector<NamedChange>& rows) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const NamedChange& row : rows) {
    list.push_back({{"name", row.name}});
    list.back().update(change_json(row.change));
  }
  return list;
}

}  // namespace

CompileTime summary_of(const Timing& timing) {
  return {timing.whole.percent, timing.whole.low(), timing.whole.high(), timing.pipelines, timing.scope};
}

std::string timing_text(const Timing& timing) {
  constexpr double mebibyte = 1 << 20;
  std::string text = fmt::format(
      "{}\n{}: {}, for {}; the mean of {} rounds, with 95% intervals\nPeak memory: {:.0f} -> {:.0f} MiB\n",
      compile_time_headline(summary_of(timing)), timing.effort == Effort::Instructions ? "Instructions" : "CPU time",
      amounts(timing.whole, timing.effort), counted(timing.pipelines, "pipeline"), timing.rounds,
      static_cast<double>(timing.peak_memory_bytes.before) / mebibyte,
      static_cast<double>(timing.peak_memory_bytes.after) / mebibyte);
  text += timing_table("By stage", timing.stages, timing.effort);
  text += timing_table("By application", timing.apps, timing.effort);
  return text + timing_table("Slowed most", timing.slowest, timing.effort);
}

std::string timing_json(const Timing& timing) {
  nlohmann::ordered_json json = change_json(timing.whole);
  json.update(
      {{"verdict", summary_of(timing).verdict()},
       {"unit", timing.effort == Effort::Instructions ? "instructions" : "nanoseconds"},
       {"pipelines", timing.pipelines},
       {"rounds", timing.rounds},
       {"peak_memory_bytes", {{"before", timing.peak_memory_bytes.before}, {"after", timing.peak_memory_bytes.after}}},
       {"stages", changes_json(timing.stages)},
       {"applications", changes_json(timing.apps)},
       {"slowest", changes_json(timing.slowest)},
       {"warnings", timing.warnings}});
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

Check check_timing(const Timing& timing, double limit_percent) {
  const CostChange& change = timing.whole;
  Check check{"time", "compile-time", Check::Result::Passed,
              fmt::format("{}; the limit is {}%", with_interval(change), limit_percent), timing.warnings};
  if (change.percent > limit_percent && change.low() > 0) {
    check.result = Check::Result::Failed;
  } else if (change.high() > limit_percent) {
    check.result = Check::Result::Warned;
    check.details.emplace_back("the interval reaches past the limit");
  }
  return check;
}

}  // namespace fossilstat::ci
