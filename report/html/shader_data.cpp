#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "db/results/store.h"
#include "report/escape.h"
#include "report/html/parts.h"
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

struct PackedShader {
  std::string numbers;  // application, stage, ordinal, and for each statistic its value before and its change
  std::string pipeline;
  double largest_change = 0;
  size_t position = 0;
};

PackedShader pack_shader(const Comparison& comparison, const Shader& shader, const std::vector<size_t>& statistics) {
  const ComparedArchive& archive = comparison.archives[shader.archive];
  PackedShader packed{.pipeline =
                          json_string(archive.file.empty() ? fmt::format("{:016x}", shader.hash) : archive.file)};
  for (const uint32_t index : {archive.app, shader.stage, shader.ordinal}) pack_count(packed.numbers, index);
  for (const size_t index : statistics) {
    const std::optional<Change> change = comparison.statistics[index].change(shader);
    pack_number(packed.numbers, change ? std::optional(change->before) : std::nullopt);
    if (!change) continue;
    pack_number(packed.numbers, change->delta());
    packed.largest_change = std::max(packed.largest_change, std::abs(change->relative()));
  }
  return packed;
}

void keep_largest(std::vector<PackedShader>& shaders, size_t limit, size_t budget) {
  std::ranges::stable_sort(shaders, std::greater(), &PackedShader::largest_change);
  size_t count = 0;
  for (size_t bytes = 0; count < std::min(limit, shaders.size()) && bytes < budget; ++count) {
    bytes += shaders[count].numbers.size() + shaders[count].pipeline.size() + 1;
  }
  shaders.resize(count);
  std::ranges::sort(shaders, {}, &PackedShader::position);
}

}  // namespace

std::string html_shader_data(const Comparison& comparison, size_t limit, size_t budget) {
  const std::vector<size_t> changed = changed_statistics(comparison);
  std::vector<PackedShader> shaders;
  for (const Shader& shader : comparison.shaders) {
    if (!shader.affected) continue;
    shaders.push_back(pack_shader(comparison, shader, changed));
    shaders.back().position = shaders.size();
  }
  keep_largest(shaders, limit, budget);

  std::vector<std::string> statistics(changed.size());
  std::ranges::transform(changed, statistics.begin(), [&](size_t index) {
    const StatisticInfo& info = comparison.statistics[index].info;
    return fmt::format(R"({{"name":{},"moreIsBetter":{},"leading":{}}})", json_string(info.name),
                       info.direction == Direction::More,
                       &comparison.statistics[index] == leading_statistic(comparison));
  });
  std::vector<std::string> apps(comparison.apps.size());
  std::ranges::transform(comparison.apps, apps.begin(), json_string, &App::name);
  std::vector<std::string> stages(comparison.stages.size());
  std::ranges::transform(comparison.stages, stages.begin(), json_string);
  std::vector<std::string> pipelines;
  std::string numbers;
  for (PackedShader& shader : shaders) {
    pipelines.push_back(std::move(shader.pipeline));
    numbers += shader.numbers;
  }
  return fmt::format(R"({{"runs":[{},{}],"databaseFlag":{},)"
                     R"("affected":{},"statistics":[{}],"apps":[{}],"stages":[{}],"pipelines":[{}],)"
                     R"("numbers":"{}"}})",
                     json_string(comparison.runs.before->info.name), json_string(comparison.runs.after->info.name),
                     json_string(database_flag(comparison.runs.after->info.database)), comparison.affected,
                     join(statistics, ","), join(apps, ","), join(stages, ","), join(pipelines, ","), numbers);
}

}  // namespace fossilstat::rendering
