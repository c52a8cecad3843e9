#include "ci/chart.h"

#include <algorithm>
#include <cmath>

#include "ci/history_text.h"
#include "core/error.h"
#include "core/text.h"
#include "report/escape.h"

namespace fossilstat::ci {
namespace {

constexpr double chart_width = 480;
constexpr double chart_height = 190;
constexpr double plot_left = 84;
constexpr double plot_right = chart_width - 14;
constexpr double plot_top = 24;
constexpr double plot_bottom = chart_height - 28;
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

  std::string axes() const {
    std::string svg;
    for (const double level : {least_, (least_ + most_) / 2, most_}) {
      svg += fmt::format(
          R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
          plot_left, y(level), plot_right, plot_left - 8, format_total(level));
    }
    return svg + fmt::format(R"(<text x="{0}" y="{2}">{3}</text><text x="{1}" y="{2}" text-anchor="end">{4}</text>)",
                             plot_left, plot_right, chart_height - 8, day_of(history_.runs.front()),
                             day_of(history_.runs.back()));
  }

  std::string line() const {
    std::string path;
    for (size_t run = 0; run < readings_.size(); ++run) {
      if (!readings_[run].total) continue;
      const bool joined = run > 0 && readings_[run - 1].total;
      path += fmt::format("{}{:.1f} {:.1f}{}", joined ? "L" : "M", x(run), y(readings_[run].level), joined ? "" : "h0");
    }
    return fmt::format(R"(<path class="line" d="{}"/>)", path);
  }

  // Strips that name a run under the pointer.
  std::string tips() const {
    const double width = (plot_right - plot_left) / static_cast<double>(std::max<size_t>(readings_.size() - 1, 1));
    std::string svg = R"(<g class="tips">)";
    for (size_t run = 0; run < readings_.size(); ++run) {
      if (!readings_[run].total) continue;
      svg += fmt::format(R"(<path d="M{:.1f} {}h{:.1f}V{}h-{:.1f}"><title>{}, {}: {}</title></path>)",
                         x(run) - width / 2, plot_top, width, plot_bottom, width, escape_html(history_.runs[run].name),
                         day_of(history_.runs[run]), format_total(*readings_[run].total));
    }
    return svg + "</g>";
  }

  std::string band(const Movement& drift) const {
    return fmt::format(
        R"(<g class="drift"><path d="M{0:.1f} {2}H{1:.1f}V{3}H{0:.1f}z"/>{4}</g>)", x(drift.from), x(drift.to),
        plot_top, plot_bottom,
        label((x(drift.from) + x(drift.to)) / 2, plot_bottom - 6, "drift " + format_relative(drift.relative), 40));
  }

  std::string mark(const Movement& step, const std::string& anchor, bool labelled, bool with_range) const {
    const std::string range = with_range ? commit_range(history_.runs[step.from], history_.runs[step.to]) : "";
    const std::string text = format_relative(step.relative) + (range.empty() ? "" : " " + range);
    return fmt::format(R"(<a class="step {0}" href="#{1}{2}"><title>{3}</title><path d="M{4:.1f} {5}V{6}"/>)"
                       R"(<circle cx="{4:.1f}" cy="{7:.1f}" r="5"/>{8}</a>)",
                       step.worse ? "worse" : "better", anchor, step.to,
                       escape_html(format_relative(step.relative) + ": " + describe_span(history_, step)), x(step.to),
                       plot_top, plot_bottom, y(readings_[step.to].level),
                       labelled ? label(x(step.to), plot_top - 10, text, 3.4 * text.size()) : "");
  }

 private:
  static std::string label(double centre, double baseline, const std::string& text, double half_width) {
    return fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)",
                       std::min(std::max(centre, half_width), chart_width - half_width), baseline, escape_html(text));
  }

  const History& history_;
  const std::vector<Reading>& readings_;
  double least_ = HUGE_VAL;
  double most_ = -HUGE_VAL;
};

}  // namespace

std::string render_chart(const History& history, size_t trend, std::span<const Movement> movements,
                         const std::string& anchor) {
  const Plot plot(history, trend);
  std::string svg = fmt::format(R"(<svg viewBox="0 0 {} {}" role="group" aria-label="{} over time">)", chart_width,
                                chart_height, escape_html(history.trends[trend].info.name));
  std::vector<Movement> steps;
  for (const Movement& movement : movements) {
    if (movement.trend != trend) continue;
    if (movement.kind == Movement::Kind::Drift) {
      svg += plot.band(movement);
    } else {
      steps.push_back(movement);
    }
  }
  svg += plot.axes() + plot.line() + plot.tips();
  double last_label = -HUGE_VAL;
  for (const Movement& step : steps) {
    const bool labelled = steps.size() <= most_labelled_steps && plot.x(step.to) - last_label > 60;
    if (labelled) last_label = plot.x(step.to);
    svg += plot.mark(step, anchor, labelled, steps.size() == 1);
  }
  return svg + "</svg>";
}

}  // namespace fossilstat::ci
