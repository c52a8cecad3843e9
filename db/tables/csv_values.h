#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/outcome.h"

namespace fossilstat {

// The columns that come before the statistics, in Fossilize's order.
enum class CsvField : uint8_t {
  Database,
  Type,
  Hash,
  WallDuration,
  PipelineDuration,
  StageDuration,
  Executable,
  SubgroupSize,
  Statistic,
  Unnamed,
};

inline constexpr std::array<std::string_view, 8> fixed_headings = {
    "Database",          "Pipeline type",       "Pipeline hash",   "PSO wall duration (ns)",
    "PSO duration (ns)", "Stage duration (ns)", "Executable name", "Subgroup size"};

// These read a cell as Fossilize writes it or a spreadsheet saves it. They throw Error, saying what is wrong with it.
uint64_t parse_pipeline_hash(std::string_view cell);
PipelineType parse_pipeline_type(std::string_view cell);
uint64_t parse_count(std::string_view cell);
// Durations are never compared, so it does no harm if a spreadsheet has rounded them.
uint64_t parse_duration(std::string_view cell);
// With no `type`, the cell's own form decides. Cells that are not separated by commas may have decimal commas.
Value parse_statistic(std::string_view cell, std::optional<ValueType> type, char separator);

// Text as a cell: quoted where needed, and behind an apostrophe where a spreadsheet would run it as a formula.
std::string text_cell(std::string_view text);
// Takes that apostrophe off again.
std::string_view unguarded(std::string_view cell);

}  // namespace fossilstat
