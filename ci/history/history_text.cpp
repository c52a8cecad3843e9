#include "ci/history/history_text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

std::vector<Reading> present_readings(const Trend& trend) {
  std::vector<Reading> readings = trend.readings;
  std::erase_if(readings, [](const Reading& reading) { return !reading.total; });
  return readings;
}

std::string sparkline(const Trend& trend) {
  constexpr std::array bars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr size_t widest = 40;
  const std::vector<Reading> readings = present_readings(trend);
  const auto [least, most] = std::ranges::minmax(readings, {}, &Reading::level);
  // As in the charts, the scale spans at least 1%.
  const double range = std::max(most.level - least.level, std::abs(most.level) * 0.01);
  const size_t width = std::min(readings.size(), widest);
  std::string line;
  for (size_t column = 0; column < width; ++column) {
    const double level = readings[width == 1 ? 0 : column * (readings.size() - 1) / (width - 1)].level;
    line += bars.at(range > 0 ? std::lround((level - least.level) / range * (bars.size() - 1)) : 0);
  }
  return line;
}

std::string movement_lines(const History& history, std::span<const Movement> movements, Movement::Kind kind) {
  std::string text;
  for (const Movement& movement : movements) {
    if (movement.kind != kind) continue;
    const std::string extent =
        kind == Movement::Kind::Drift ? " over " + counted(movement.to - movement.from, "run") : "";
    text += fmt::format("  {}  {} {}{}, {}: {}\n", day_of(history.runs[movement.to]),
                        printable(history.trends[movement.trend].info.name), format_relative(movement.relative), extent,
                        movement.worse ? "worse" : "better", describe_span(history, movement));
  }
  return text.empty() ? " none\n" : "\n" + text;
}

}  // namespace

std::string history_text(const History& history, std::span<const Movement> movements) {
  std::string text = fmt::format("{}: {}, {} to {}\n\n{:<16}{:>16}{:>11}  Trend\n", history.title(),
                                 counted(history.runs.size(), "run"), day_of(history.runs.front()),
                                 day_of(history.runs.back()), "Statistic", "Latest", "Change");
  for (const Trend& trend : history.trends) {
    text += fmt::format("{:<16}{:>16}{:>11}  {}\n", printable(trend.info.name),
                        format_total(*present_readings(trend).back().total), overall_change(trend), sparkline(trend));
  }
  text += "\nSteps:" + movement_lines(history, movements, Movement::Kind::Step);
  text += "Drift:" + movement_lines(history, movements, Movement::Kind::Drift);
  if (const auto changes = std::count(history.shaders_changed.begin(), history.shaders_changed.end(), true)) {
    text += fmt::format("The set of shaders changed in {}; each change is over the shaders that both runs have.\n",
                        counted(changes, "run"));
  }
  return text;
}

std::string format_total(double total) {
  std::string text =
      fmt::format("{:.{}f}", std::abs(total), total == std::floor(total) || std::abs(total) >= 1000 ? 0 : 2);
  for (size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3) text.insert(end - 3, ",");
  return total < 0 ? "-" + text : text;
}

std::string overall_change(const Trend& trend) {
  const std::vector<Reading> readings = present_readings(trend);
  const double delta = readings.back().level - readings.front().level;
  return std::abs(delta) <= std::abs(readings.front().level) * 1e-12
             ? "unchanged"
             : format_relative(delta / std::abs(readings.front().level));
}

std::string day_of(const RunInfo& run) { return format_date(run.tags.date).substr(0, 10); }

}  // namespace fossilstat::ci
