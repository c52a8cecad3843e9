#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"
#include "core/outcome.h"

namespace fossilstat {

enum class Direction : uint8_t {
  Less,        // summed; less is better
  More,        // summed; more is better
  Hash,        // stands for the code: a change makes the shader affected
  Identifier,  // never compared
  None,        // not summed, but a change makes the shader affected
};

constexpr bool is_summed(Direction direction) { return direction == Direction::Less || direction == Direction::More; }

struct StatisticInfo {
  std::string driver;    // a family, or a family and a variant such as "panvk-valhall"; "*" for every driver
  std::string reported;  // "Spilled SGPRs"
  std::string name;      // "SpillSGPRs"
  std::string key;       // equal for one statistic under all its names; see statistic_key
  std::optional<ValueType> type;
  Direction direction = Direction::Less;
  size_t order = SIZE_MAX;  // its place in reports; SIZE_MAX when the catalogue lacks it

  // Whether the user means it by `typed`: its display name, reported name or other name, in any case.
  bool is_called(std::string_view typed) const;
};

// The driver of the statistics in shader-db logs.
inline constexpr std::string_view log_driver = "shader-db";

// `name` without case, spaces and punctuation, so that "Code size" and "CodeSize" are one.
std::string statistic_key(std::string_view name);

// What each driver's statistics are called in reports, in which order, and which way is better.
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

  // A statistic that the catalogue lacks keeps its name, and less of it is better.
  StatisticInfo describe(std::string_view driver, std::string_view reported) const;
  const std::vector<StatisticInfo>& entries() const { return entries_; }
  // Whether any driver has a statistic that goes by this name.
  bool knows(std::string_view name) const;

 private:
  std::vector<std::string> best_drivers(std::string_view family, std::span<const std::string> reported) const;
  ptrdiff_t count_known(std::string_view driver, std::span<const std::string> reported) const;
  void put(StatisticInfo entry, std::string_view after);
  const StatisticInfo* find(std::string_view driver, std::string_view reported) const;

  std::vector<StatisticInfo> entries_;
};

}  // namespace fossilstat
