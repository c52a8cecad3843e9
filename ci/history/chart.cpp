#include "ci/history/chart.h"

#include <algorithm>
#include <cmath>

#include "ci/history/history_text.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

// As in dashboard.html.
constexpr double chart_width = 480;
constexpr double plot_left = 84;
constexpr double plot_right = 466;
constexpr double plot_top = 24;
constexpr double plot_bottom = 162;
constexpr size_t most_labelled_steps = 4;

// Runs lie evenly along x, so that those of one day stay apart.
class Plot {
 public:
  Plot(const History& history, size_t trend) : history_(history), readings_(history.trends[trend].readings) {
    for (const Reading& reading : readings_) {
      if (!reading.total) continue;
      least_ = std::min(least_, reading.level);
      most_ = std::max(most_, reading.level);
    }
    // The axis spans at least 1%, so that noise looks like noise.
    const double lacking = std::max(std::abs(most_) * 0.01, most_ == least_ ? 2.0 : 0.0) - (most_ - least_);
    if (lacking > 0) {
      least_ = least_ >= 0 ? std::max(0.0, least_ - lacking / 2) : least_ - lacking / 2;
      most_ += lacking / 2;
    }
    // Counts get whole numbers on all three grid lines.
    const auto is_count = [](const Reading& reading) { return std::fmod(reading.total.value_or(0), 1) == 0; };
    if (std::ranges::all_of(readings_, is_count)) {
      least_ = std::floor(least_);
      most_ = least_ + 2 * std::ceil((most_ - least_) / 2);
    }
  }

  double x(size_t run) const {
    const double share =
        readings_.size() == 1 ? 0.5 : static_cast<double>(run) / static_cast<double>(readings_.size() - 1);
    return plot_left + share * (plot_right - plot_left);
  }
  double y(double level) const { return plot_bottom - (level - least_) / (most_ - least_) * (plot_bottom - plot_top); }

  PageData grid() const {
    PageData lines;
    for (const double level : {least_, (least_ + most_) / 2, most_})
      lines.push_back({{"y", y(level)}, {"level", format_total(level)}});
    return lines;
  }

  std::string line() const {
    std::string path;
    for (size_t run = 0; run < readings_.size(); ++run) {
      if (!readings_[run].total) continue;
      const bool joined = run > 0 && readings_[run - 1].total;
      path += fmt::format("{}{:.1f} {:.1f}{}", joined ? "L" : "M", x(run), y(readings_[run].level), joined ? "" : "h0");
    }
    return path;
  }

  // Strips that name a run under the pointer.
  PageData tips() const {
    const double width = (plot_right - plot_left) / static_cast<double>(std::max<size_t>(readings_.size() - 1, 1));
    PageData strips;
    for (size_t run = 0; run < readings_.size(); ++run) {
      if (!readings_[run].total) continue;
      const RunInfo& info = history_.runs[run];
      const std::string tip = fmt::format("{}, {}: {}", info.name, day_of(info), format_total(*readings_[run].total));
      strips.push_back({{"x", x(run) - width / 2}, {"width", width}, {"tip", tip}});
    }
    return strips;
  }

  PageData band(const Movement& drift) const {
    return {{"from", x(drift.from)},
            {"to", x(drift.to)},
            {"label", label((x(drift.from) + x(drift.to)) / 2, "drift " + format_relative(drift.relative), 55)}};
  }

  PageData mark(const Movement& step, bool labelled) const {
    const std::string change = (step.worse ? "worse " : "better ") + format_relative(step.relative);
    return {{"worse", step.worse},
            {"tone", step.worse ? "bad" : "good"},
            {"tip", change + ": " + describe_span(history_, step)},
            {"x", x(step.to)},
            {"y", y(readings_[step.to].level)},
            {"label", labelled ? label(x(step.to), change, 4.5 * change.size()) : PageData()}};
  }

 private:
  static PageData label(double centre, const std::string& text, double half_width) {
    return {{"x", std::min(std::max(centre, half_width), chart_width - half_width)}, {"text", text}};
  }

  const History& history_;
  const std::vector<Reading>& readings_;
  double least_ = HUGE_VAL;
  double most_ = -HUGE_VAL;
};

}  // namespace

PageData chart_data(const History& history, size_t trend, std::span<const Movement> movements,
                    const std::function<std::string(const Movement&)>& row_id) {
  const Plot plot(history, trend);
  const StatisticInfo& info = history.trends[trend].info;
  PageData chart = {{"name", info.name},
                    {"better", info.direction == Direction::More ? "more" : "less"},
                    {"change", overall_change(history.trends[trend])},
                    {"grid", plot.grid()},
                    {"line", plot.line()},
                    {"tips", plot.tips()}};
  std::vector<Movement> steps;
  for (const Movement& movement : movements) {
    if (movement.trend != trend) continue;
    if (movement.kind == Movement::Kind::Drift) {
      chart["drifts"] += plot.band(movement);
    } else {
      steps.push_back(movement);
    }
  }
  double last_label = -HUGE_VAL;
  for (const Movement& step : steps) {
    const bool labelled = steps.size() <= most_labelled_steps && plot.x(step.to) - last_label > 125;
    if (labelled) last_label = plot.x(step.to);
    chart["steps"] += plot.mark(step, labelled);
    chart["steps"].back()["row"] = row_id(step);
  }
  return chart;
}

}  // namespace fossilstat::ci
