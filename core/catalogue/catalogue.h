#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/compiler_table.h"
#include "core/file.h"
#include "core/outcome.h"
#include "core/run_info.h"

namespace fossilstat {

enum class Direction : uint8_t {
  Less,        // summed; less is better
  More,        // summed; more is better
  Hash,        // stands for the code: a change makes the shader affected
  Identifier,  // never compared
  None,        // not summed, but a change makes the shader affected
};

constexpr bool is_summed(Direction direction) { return direction == Direction::Less || direction == Direction::More; }

// What a statistic tells of a shader, whichever driver reports it. The gate judges those that have one.
enum class Role : uint8_t { None, Size, Time, Occupancy, Spilling };

inline constexpr std::array all_roles = {Role::Size, Role::Time, Role::Occupancy, Role::Spilling};
std::string_view name_of(Role role);  // "size"

struct StatisticInfo {
  std::string driver;    // a family, or a family and a variant such as "panvk-valhall"; "*" for every driver
  std::string reported;  // "Spilled SGPRs"
  std::string name;      // "SpillSGPRs"
  std::string key;       // equal for one statistic under all its names; see statistic_key
  std::optional<ValueType> type;
  Direction direction = Direction::Less;
  Role role = Role::None;   // always None unless it is summed
  size_t order = SIZE_MAX;  // its place in reports; SIZE_MAX when the catalogue lacks it

  // Whether the user means it by `typed`: its display name, reported name or other name, in any case.
  bool is_called(std::string_view typed) const;
};

// The driver of the statistics in shader-db logs.
inline constexpr std::string_view log_driver = "shader-db";

// `name` without case, spaces and punctuation, so that "Code size" and "CodeSize" are one.
std::string statistic_key(std::string_view name);

// The names of a run's statistics, as reported.
struct RunStatistics {
  const RunInfo& info;
  std::vector<std::string> reported;
};

// What each driver's statistics are called in reports, in which order, which way is better, and their roles.
class Catalogue {
 public:
  // The built-in one, extended by this file if it is given.
  static Catalogue load(const Path& extension = {});

  // Adds or replaces entries. Throws Error, naming `source` and the line.
  void extend(std::string_view table, std::string_view source);

  // The driver that knows most of these names, within `family` if the catalogue has that. Empty when none knows any.
  std::string driver_for(std::string_view family, std::span<const std::string> reported) const;
  // The one family that knows most of these names, or nothing when they do not tell.
  std::string guess_family(std::span<const std::string> reported) const;

  // Whose statistics a run has; empty when they do not tell. Zink's log has those of the Vulkan driver below it.
  std::string driver_of(const RunStatistics& run) const;

  // A statistic that the catalogue lacks keeps its name. Unless another driver has it, less of it is better.
  StatisticInfo describe(std::string_view driver, std::string_view reported, Api api = Api::Vulkan) const;
  std::vector<StatisticInfo> describe(const RunStatistics& run) const;
  std::vector<StatisticInfo> entries() const;
  // Whether any driver has a statistic that goes by this name.
  bool knows(std::string_view name) const;

  // A message for each row of the user's that is probably a mistake, as it describes nothing in `runs`.
  std::vector<std::string> idle_rows(std::span<const RunStatistics> runs) const;

 private:
  struct Row {
    StatisticInfo info;
    std::string place;  // "FILE, line 3" where a user's file gave or changed it
    bool is_built_in = false;
    bool states_direction = true;
    bool states_role = true;
  };

  void read(std::string_view table, std::string_view source, bool built_in);
  void put(Row row, std::string_view after);
  const Row* find(std::string_view driver, std::string_view reported) const;
  // The rows that describe a statistic, the one that takes precedence first.
  std::vector<const Row*> rows_for(std::string_view driver, std::string_view reported, Api api) const;
  std::vector<std::string> best_drivers(std::string_view family, std::span<const std::string> reported) const;
  ptrdiff_t count_known(std::string_view driver, std::span<const std::string> reported) const;

  std::vector<Row> rows_;
  std::multimap<std::string, size_t> by_name_;  // rows_, by their reported name in lower case
};

}  // namespace fossilstat
