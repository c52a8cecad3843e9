#include "report/comparison.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat {
namespace {

std::string pipeline_name(const Comparison& comparison, uint32_t archive, uint64_t hash) {
  const ComparedArchive& entry = comparison.archives[archive];
  const std::string& app = comparison.apps[entry.app].name;
  return entry.file.empty() ? fmt::format("{}/{:016x}", app, hash) : fmt::format("{}/{}", app, entry.file);
}

}  // namespace

std::optional<Number> number_at(const Column& column, uint32_t row) {
  if (row == absent_row || !column.has(row) || column.type() == ValueType::Text) return std::nullopt;
  const uint64_t bits = column.bits(row);
  if (column.type() == ValueType::Signed) return Number::from_integer(static_cast<int64_t>(bits));
  if (column.type() != ValueType::Real) return Number::from_integer(bits);
  const auto real = std::bit_cast<double>(bits);
  return std::isfinite(real) ? std::optional(Number::from_real(real)) : std::nullopt;
}

std::string text_at(const Column& column, uint32_t row) {
  if (row == absent_row || !column.has(row)) return "";
  if (column.type() == ValueType::Text) return column.text(row);
  const std::optional<Number> number = number_at(column, row);
  return number ? number->text() : fmt::format("{}", std::bit_cast<double>(column.bits(row)));
}

std::optional<Number> Compared::value(const Shader& shader, Side side) const {
  return number_at(*column[side], shader.row[side]);
}

std::optional<Change> Compared::change(const Shader& shader) const {
  const std::optional<Number> before = value(shader, Side::Before);
  const std::optional<Number> after = value(shader, Side::After);
  return before && after ? std::optional(Change{*before, *after}) : std::nullopt;
}

std::string_view name_of(Fate fate) {
  constexpr std::array<std::string_view, all_fates.size()> names = {"lost", "gained", "newly crashing",
                                                                    "newly unsupported"};
  return names[static_cast<size_t>(fate)];
}

std::optional<size_t> Comparison::find_statistic(std::string_view name) const {
  auto found = std::ranges::find_if(statistics, [&](const Compared& each) { return each.info.name == name; });
  if (found == statistics.end()) {
    found = std::ranges::find_if(statistics, [&](const Compared& each) { return each.is_called(name); });
  }
  return found == statistics.end() ? std::nullopt : std::optional<size_t>(found - statistics.begin());
}

const Compared& Comparison::statistic(std::string_view name) const {
  if (const std::optional<size_t> index = find_statistic(name)) return statistics[*index];
  std::vector<std::string> names;
  names.reserve(statistics.size());
  for (const Compared& each : statistics) names.push_back(each.info.name);
  throw Error("'{}' is not among the statistics compared ({}){}", name, join(names, ", "), suggestion(name, names));
}

const Compared* Comparison::find_paired(std::string_view key) const {
  const auto found = std::ranges::find_if(paired, [&](const Compared& each) { return each.info.key == key; });
  return found == paired.end() ? nullptr : &*found;
}

std::vector<const Shader*> Comparison::stray_shaders(Side side) const {
  const auto key_of = [](const auto& each) { return std::pair(each.archive, each.hash); };
  std::vector<const Shader*> strays;
  for (const Shader& shader : only_in[side]) {
    if (!std::ranges::binary_search(pipelines, key_of(shader), {}, key_of)) strays.push_back(&shader);
  }
  return strays;
}

uint64_t Comparison::count(Fate fate) const { return std::ranges::count(pipelines, fate, &PipelineChange::fate); }

std::string Comparison::name(const Shader& shader) const {
  const std::string plain = pipeline_name(*this, shader.archive, shader.hash) + '/' + stages[shader.stage];
  return shader.ordinal == 0 ? plain : fmt::format("{}#{}", plain, shader.ordinal + 1);
}

std::string Comparison::name(const PipelineChange& pipeline) const {
  return pipeline_name(*this, pipeline.archive, pipeline.hash);
}

const std::string& Comparison::archive_path(uint32_t archive, Side side) const {
  return runs[side]->archives[archives[archive].index[side]];
}

}  // namespace fossilstat
