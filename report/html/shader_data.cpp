#include "report/html/shader_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "db/results/store.h"
#include "report/escape.h"
#include "report/histogram.h"
#include "report/ranking.h"
#include "report/render/text.h"

namespace fossilstat::rendering {
namespace {

// Five bits a letter, lowest first. Letters from the 32nd on say that more follow.
void pack_count(std::string& out, uint64_t count) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+_";
  for (; count >= 32; count >>= 5) out += letters[32 + count % 32];
  out += letters[count];
}

// 0 stands for no value, 1 for a text that follows up to a space, and the rest for 0, -1, 1, -2 ...
void pack_number(std::string& out, const std::optional<Number>& number) {
  constexpr double exact_limit = 0x1p50;
  if (!number) return pack_count(out, 0);
  const double value = number->real();
  if (number->is_whole() && std::abs(value) < exact_limit)
    return pack_count(out, 2 + static_cast<uint64_t>(value < 0 ? -2 * value - 1 : 2 * value));
  pack_count(out, 1);
  out += number->text() + ' ';
}

template <class Items, class Text>
std::string json_strings(const Items& items, Text text) {
  std::vector<std::string> strings(items.size());
  std::ranges::transform(items, strings.begin(), json_string, text);
  return '[' + join(strings, ",") + ']';
}

std::string statistics_json(const Comparison& comparison) {
  std::vector<std::string> statistics;
  for (const Compared& statistic : comparison.statistics) {
    if (!statistic.any_change()) continue;
    statistics.push_back(fmt::format(R"({{"name":{},"moreIsBetter":{},"leading":{}}})",
                                     json_string(statistic.info.name), statistic.info.direction == Direction::More,
                                     &statistic == leading_statistic(comparison)));
  }
  return '[' + join(statistics, ",") + ']';
}

}  // namespace

ShaderData::ShaderData(const Comparison& comparison, const ShaderList& shaders) : comparison_(comparison) {
  const std::vector<size_t> changed = changed_statistics(comparison);
  for (const Shader* shader : shaders) {
    const ComparedArchive& archive = comparison.archives[shader->archive];
    Row& row = rows_.emplace_back(Row{shader});
    row.pipeline = json_string(archive.file.empty() ? fmt::format("{:016x}", shader->hash) : archive.file);
    for (const uint32_t index : {archive.app, shader->stage, shader->ordinal}) pack_count(row.numbers, index);
    for (const size_t index : changed) {
      const std::optional<Change> change = comparison.statistics[index].change(*shader);
      pack_number(row.numbers, change ? std::optional(change->before) : std::nullopt);
      if (change) pack_number(row.numbers, change->delta());
    }
    bytes_ += row.size();
  }
}

void ShaderData::shrink_to(size_t bytes) {
  for (; bytes_ > bytes; rows_.pop_back()) bytes_ -= rows_.back().size();
}

std::string ShaderData::json(const Explanation& explanation, const PageDiffs& diffs) {
  std::unordered_map<const Shader*, size_t> groups;
  for (size_t i = 0; i < explanation.groups.size(); ++i) {
    for (const Shader* shader : explanation.groups[i].shaders) groups[shader] = i + 1;
  }
  std::ranges::sort(rows_, {}, &Row::shader);
  std::string pipelines;
  std::string numbers;
  for (const Row& row : rows_) {
    pipelines += (pipelines.empty() ? "" : ",") + row.pipeline;
    const auto group = groups.find(row.shader);
    const auto diff = diffs.numbers.find(row.shader);
    pack_count(numbers, group == groups.end() ? 0 : group->second);
    pack_count(numbers, diff == diffs.numbers.end() ? 0 : diff->second + 1);
    numbers += row.numbers;
  }
  const Both<SharedRun>& runs = comparison_.runs;
  return fmt::format(R"({{"runs":[{},{}],"databaseFlag":{},"affected":{},"edges":[{}],"statistics":{},"apps":{},)"
                     R"("stages":{},"groups":{},"pipelines":[{}],"numbers":"{}"}})",
                     json_string(runs.before->info.name), json_string(runs.after->info.name),
                     json_string(database_flag(runs.after->info.database)), comparison_.affected,
                     fmt::join(histogram_edges, ","), statistics_json(comparison_),
                     json_strings(comparison_.apps, &App::name), json_strings(comparison_.stages, std::identity()),
                     json_strings(group_names(explanation), std::identity()), pipelines, numbers);
}

}  // namespace fossilstat::rendering
