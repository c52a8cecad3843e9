#include "core/catalogue/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/catalogue/cells.h"
#include "core/catalogue/log_formats.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr std::string_view any_driver = "*";

std::string_view family_of(std::string_view driver) { return driver.substr(0, driver.find('-')); }

}  // namespace

std::string statistic_key(std::string_view name) {
  std::string key = to_lower(name);
  std::erase_if(key, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; });
  return key;
}

const Catalogue::Row* Catalogue::find(std::string_view driver, std::string_view reported) const {
  const Row* near = nullptr;
  for (auto [at, end] = by_name_.equal_range(to_lower(reported)); at != end; ++at) {
    const Row& row = rows_[at->second];
    if (row.info.driver != driver) continue;
    if (row.info.reported == reported) return &row;
    near = &row;
  }
  return near;
}

ptrdiff_t Catalogue::count_known(std::string_view driver, std::span<const std::string> reported) const {
  return std::ranges::count_if(reported, [&](const std::string& name) { return find(driver, name) != nullptr; });
}

std::vector<std::string> Catalogue::best_drivers(std::string_view family, std::span<const std::string> reported) const {
  const auto in_family = [&](const Row& row) { return family_of(row.info.driver) == family; };
  const bool restricted = std::ranges::any_of(rows_, in_family);
  std::vector<std::string> best;
  std::set<std::string_view> seen = {any_driver, log_driver};
  ptrdiff_t most = restricted ? 0 : 1;
  for (const Row& row : rows_) {
    const StatisticInfo& entry = row.info;
    if ((restricted && !in_family(row)) || !seen.insert(entry.driver).second) continue;
    const ptrdiff_t known = count_known(entry.driver, reported);
    if (known > most) best.clear();
    most = std::max(most, known);
    if (known == most) best.push_back(entry.driver);
  }
  return best;
}

std::string Catalogue::driver_for(std::string_view family, std::span<const std::string> reported) const {
  // The built-in compiler reports what RADV does.
  const std::string_view borrowed = compiler_of_family(family).statistics;
  const std::vector<std::string> best = best_drivers(borrowed.empty() ? family : borrowed, reported);
  return best.empty() ? "" : best.front();
}

std::string Catalogue::guess_family(std::span<const std::string> reported) const {
  std::set<std::string> families;
  for (const std::string& driver : best_drivers("", reported)) {
    // A driver that the catalogue lacks is bound to share a name or two with one that it has.
    if (2 * count_known(driver, reported) >= std::ssize(reported)) families.emplace(family_of(driver));
  }
  return families.size() == 1 ? *families.begin() : "";
}

std::string Catalogue::driver_of(const RunStatistics& run) const {
  if (!holds_programs(run.info)) {
    const std::string& family = run.info.compiler.family;
    return driver_for(family.empty() ? guess_family(run.reported) : family, run.reported);
  }
  // Letter case is all that tells some GL drivers' names from those of their Vulkan siblings.
  const LogFormatMatch format = match_log_format(run.reported);
  const std::string vulkan = driver_for("", run.reported);
  const auto is_spelt_as_in_vulkan = [&](const std::string& name) {
    const Row* row = find(vulkan, name);
    return row != nullptr && row->info.reported == name;
  };
  return std::ranges::count_if(run.reported, is_spelt_as_in_vulkan) > format.known ? vulkan
                                                                                   : std::string(format.driver);
}

std::vector<const Catalogue::Row*> Catalogue::rows_for(std::string_view driver, std::string_view reported,
                                                       Api api) const {
  const Row* of_logs = find(log_driver, reported);
  const Row* of_all = find(any_driver, reported);
  std::vector<const Row*> rows = {find(driver, reported), find(family_of(driver), reported)};
  if (api == Api::Gl) {
    rows.insert(rows.end(), {of_logs, of_all});
    std::erase(rows, nullptr);
    std::ranges::stable_partition(rows, [&](const Row* row) { return !row->place.empty() && row != of_all; });
  } else {
    // An exported log is a CSV file with a log's names.
    rows.insert(rows.end(), {of_all, of_logs});
    std::erase(rows, nullptr);
  }
  return rows;
}

StatisticInfo Catalogue::describe(std::string_view driver, std::string_view reported, Api api) const {
  std::vector<const Row*> rows = rows_for(driver, reported, api);
  const bool identifies = to_lower(reported).find(" hash") != std::string::npos;
  StatisticInfo info = !rows.empty() ? rows.front()->info
                                     : StatisticInfo{.driver = std::string(driver),
                                                     .reported = std::string(reported),
                                                     .name = std::string(reported),
                                                     .key = statistic_key(reported),
                                                     .direction = identifies ? Direction::Identifier : Direction::Less};
  // Drivers borrow each other's names, and Mesa's logs have the display names of its Vulkan statistics.
  const auto namesake = std::ranges::find_if(rows_, [&](const Row& row) {
    return row.place.empty() && (row.info.reported == reported || equal_but_for_case(row.info.name, reported));
  });
  if (namesake != rows_.end()) rows.push_back(&*namesake);
  const auto directing = std::ranges::find_if(rows, &Row::states_direction);
  if (directing != rows.end() && (info.role == Role::None || is_summed((*directing)->info.direction))) {
    info.direction = (*directing)->info.direction;
  }
  if (const auto casting = std::ranges::find_if(rows, &Row::states_role); casting != rows.end()) {
    info.role = (*casting)->info.role;
  } else if (info.key.find("spill") != std::string::npos) {
    info.role = Role::Spilling;
  }
  if (!is_summed(info.direction)) info.role = Role::None;
  return info;
}

std::vector<StatisticInfo> Catalogue::describe(const RunStatistics& run) const {
  const std::string driver = driver_of(run);
  std::vector<StatisticInfo> described;
  described.reserve(run.reported.size());
  for (const std::string& name : run.reported) described.push_back(describe(driver, name, api_of(run.info)));
  return described;
}

std::vector<StatisticInfo> Catalogue::entries() const {
  std::vector<StatisticInfo> infos(rows_.size());
  std::ranges::transform(rows_, infos.begin(), &Row::info);
  return infos;
}

bool Catalogue::knows(std::string_view name) const {
  return std::ranges::any_of(rows_, [&](const Row& row) { return row.info.is_called(name); });
}

std::vector<std::string> Catalogue::idle_rows(std::span<const RunStatistics> runs) const {
  std::set<const Row*> used;
  std::set<std::string, std::less<>> drivers = {std::string(any_driver)};
  std::vector<std::string> names;
  std::map<std::string, std::pair<std::string, std::string>> meant;  // by key: the driver and name that a row needs
  for (const RunStatistics& run : runs) {
    const std::string driver = driver_of(run);
    const std::string usual(holds_programs(run.info) ? log_driver : driver.empty() ? any_driver : driver);
    drivers.insert({usual, driver, std::string(family_of(driver))});
    for (const std::string& name : run.reported) {
      const std::vector<const Row*> rows = rows_for(driver, name, api_of(run.info));
      if (!rows.empty()) used.insert(rows.front());
      names.push_back(name);
      meant[statistic_key(name)] = meant[describe(driver, name, api_of(run.info)).key] = {usual, name};
    }
  }
  std::vector<std::string> messages;
  for (const Row& row : rows_) {
    if (row.is_built_in || used.contains(&row)) continue;
    const StatisticInfo& info = row.info;
    std::vector<std::string> built_in;
    for (const Row& other : rows_) {
      if (other.is_built_in && other.info.driver == info.driver) built_in.push_back(other.info.reported);
    }
    // One file may serve several drivers.
    const bool is_for_others = !drivers.contains(info.driver) && !built_in.empty();
    std::string hint = suggestion(info.reported, is_for_others ? built_in : names);
    if (is_for_others && hint.empty()) continue;
    if (const auto found = meant.find(statistic_key(info.reported)); found != meant.end() && !is_for_others) {
      hint = fmt::format("; did you mean '{}' of {}?", found->second.second, found->second.first);
    }
    messages.push_back(fmt::format("{}: '{}' of {} matches no statistic of these runs{}", row.place, info.reported,
                                   info.driver, hint));
  }
  return messages;
}

bool StatisticInfo::is_called(std::string_view typed) const {
  const std::string wanted = typed == "inst" ? "instrs" : statistic_key(typed);
  return wanted == key || statistic_key(typed) == statistic_key(name) || wanted == statistic_key(reported);
}

}  // namespace fossilstat
