#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "report/escape.h"
#include "report/histogram.h"
#include "report/html/parts.h"
#include "report/render/text.h"

namespace fossilstat::rendering {
namespace {

constexpr size_t most_applications = 500;

// Falls are drawn to the left of the middle and rises to the right. The measures are those of page.html.
PageData bins_data(const Comparison& comparison, const Compared& statistic) {
  constexpr int middle = 150;
  constexpr int bar_width = 14;
  constexpr int baseline = 96;
  constexpr double tallest = 80;
  constexpr int bin_count = histogram_edges.size();
  const Histogram histogram = histogram_of(comparison, statistic);
  const uint64_t most = std::max(std::ranges::max(histogram.fell), std::ranges::max(histogram.rose));
  PageData bins;
  for (int place = -bin_count; place < bin_count; ++place) {
    const bool fell = place < 0;
    const int index = fell ? -place - 1 : place;
    const int left = middle + place * bar_width;
    const double from = histogram_edges[index];
    PageData& bin = bins.emplace_back(PageData{{"edge", fell ? left + bar_width : left}});
    if (index > 0 && index % 3 == 0) bin["tick"] = fmt::format("{:+}%", fell ? -from : from);
    const uint64_t count = (fell ? histogram.fell : histogram.rose)[index];
    if (count == 0) continue;
    const bool helped = fell == (statistic.info.direction == Direction::Less);
    const double height = std::max(1.5, tallest * static_cast<double>(count) / static_cast<double>(most));
    const std::string range = index + 1 < bin_count ? fmt::format("to {}%", histogram_edges[index + 1]) : "or more";
    bin.update({{"class", helped ? "good" : "bad"},
                {"address", fmt::format("{}&size={}", shaders_address(statistic, helped), from)},
                {"left", left},
                {"x", left + 1},
                {"centre", left + bar_width / 2},
                {"y", baseline - height},
                {"height", height},
                {"tip", fmt::format("{} {} by {}% {}", counted_with_commas(count, "shader"), helped ? "helped" : "hurt",
                                    from, range)},
                {"peak", count == most ? with_commas(count) : ""}});
  }
  return bins;
}

PageData statistic_data(const Comparison& comparison, const Compared& statistic) {
  const auto side = [&](bool helped) {
    const uint64_t count = helped ? statistic.helped : statistic.hurt;
    return PageData{{"word", helped ? "helped" : "hurt"},
                    {"count", with_commas(count)},
                    {"address", count > 0 ? shaders_address(statistic, helped) : ""},
                    {"share", 100 * static_cast<double>(count) / static_cast<double>(comparison.affected)}};
  };
  const StatisticInfo& info = statistic.info;
  const bool less_is_better = info.direction == Direction::Less;
  const bool has_long_name = statistic_key(info.reported) != statistic_key(info.name);
  return {{"name", info.name},
          {"meaning", (has_long_name ? info.reported + ", " : "") + (less_is_better ? "less" : "more") + " is better"},
          {"all", "#shaders?sort=" + url_part(info.name)},
          {"before", with_commas(statistic.affected.before.text())},
          {"after", with_commas(statistic.affected.after.text())},
          {"class", class_of(statistic, statistic.total)},
          {"change", percent_text(statistic.affected)},
          {"overall", percent_text(statistic.total)},
          {"helped", side(true)},
          {"hurt", side(false)},
          {"fell", side(less_is_better)},
          {"rose", side(!less_is_better)},
          {"bins", bins_data(comparison, statistic)}};
}

}  // namespace

std::string shaders_address(const Compared& statistic, bool helped) {
  return fmt::format("#shaders?only={}&sort={}{}", helped ? "helped" : "hurt", url_part(statistic.info.name),
                     helped ? "&order=reversed" : "");
}

PageData statistics_data(const Comparison& comparison) {
  PageData rows;
  for (const size_t index : changed_statistics(comparison))
    rows += statistic_data(comparison, comparison.statistics[index]);
  return rows;
}

std::string applications_json(const Comparison& comparison) {
  const std::vector<size_t> changed = changed_statistics(comparison);
  std::vector<std::string> rows;
  for (const App* app : affected_apps(comparison, most_applications)) {
    std::vector<std::string> percents(changed.size());
    // The script needs the sign of a change from 0, and words that itself.
    std::ranges::transform(changed, percents.begin(), [&](size_t index) {
      return json_string(app->totals[index].changed() ? app->totals[index].percent() : "·");
    });
    rows.push_back(fmt::format(R"({{"app":{},"affected":{},"shaders":{},"percents":[{}]}})",
                               app - comparison.apps.data(), app->affected, app->shaders, join(percents, ",")));
  }
  return fmt::format(R"({{"count":{},"rows":[{}]}})", affected_apps(comparison).size(), join(rows, ","));
}

}  // namespace fossilstat::rendering
