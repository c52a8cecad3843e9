#include <algorithm>

#include "core/error.h"
#include "core/interrupt.h"
#include "report/html/parts.h"
#include "report/render/text.h"

namespace fossilstat::rendering {
namespace {

template <class T>
std::span<const T> first_few(const std::vector<T>& all, size_t most) {
  return std::span(all).first(std::min(all.size(), most));
}

PageData group_data(const Comparison& comparison, const ExplainedGroup& group, const std::string& name) {
  constexpr size_t most_statistics = 3;
  constexpr size_t most_mnemonics = 4;
  const std::string address = "#shaders?group=" + url_part(name);
  const std::string& listing = group.difference.listing;
  PageData data = {{"title", group.title},
                   {"shaders", counted_with_commas(group.shaders.size(), "shader")},
                   {"address", address},
                   {"listing", listing},
                   {"example", fmt::format("{}&shader={}{}", address, url_part(comparison.name(*group.example)),
                                           listing.empty() ? "" : "&listing=" + url_part(listing))},
                   {"sums", PageData::array()}};
  const std::vector<size_t> telling = by_importance(comparison, group.totals);
  for (const size_t index : first_few(telling, most_statistics)) {
    const Compared& statistic = comparison.statistics[index];
    data["sums"].push_back({{"name", statistic.info.name},
                            {"class", class_of(statistic, group.totals[index])},
                            {"change", percent_text(group.totals[index])}});
  }
  std::vector<std::string> mix;
  mix.reserve(group.mix.size());
  for (const auto& [mnemonic, count] : group.mix)
    mix.push_back(fmt::format("{}\u00a0{}", mnemonic, with_commas(fmt::format("{:+}", count))));
  data["mix"] = in_prose(mix, most_mnemonics);
  return data;
}

}  // namespace

Explanation explain_for_page(const Comparison& comparison, const ListingSource& source) {
  constexpr size_t most_groups = 8;
  if (!source) return {};
  ShaderList sample;
  uint64_t seen = 0;
  for (const Shader& shader : comparison.shaders) {
    if (shader.affected && sample.size() * comparison.affected <= seen++ * most_shaders_listed)
      sample.push_back(&shader);
  }
  try {
    return explain(comparison, sample, source, most_groups);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return {.problems = {error.what()}};
  }
}

std::vector<std::string> group_names(const Explanation& explanation) {
  std::vector<std::string> names;
  names.reserve(explanation.groups.size());
  for (const ExplainedGroup& group : explanation.groups) {
    const auto earlier =
        std::ranges::count(first_few(explanation.groups, names.size()), group.title, &ExplainedGroup::title);
    names.push_back(earlier == 0 ? group.title : fmt::format("{} #{}", group.title, earlier + 1));
  }
  return names;
}

PageData groups_data(const Comparison& comparison, const Explanation& explanation) {
  if (explanation.groups.empty()) return {};
  PageData data;
  size_t grouped = 0;
  const std::vector<std::string> names = group_names(explanation);
  for (size_t i = 0; i < explanation.groups.size(); ++i) {
    data["list"] += group_data(comparison, explanation.groups[i], names[i]);
    grouped += explanation.groups[i].shaders.size();
  }
  if (grouped < comparison.affected) data["sample"] = with_commas(grouped);
  return data;
}

}  // namespace fossilstat::rendering
