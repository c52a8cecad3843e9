#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalogue/catalogue.h"
#include "core/file.h"
#include "core/run_table.h"

namespace fossilstat {

struct ReadTable {
  RunTable table;
  std::vector<std::string> doubts;  // for the user, such as a last line that may be cut short
};

// Reads Fossilize's CSV files, or else shader-db logs, plain or .zst, as one run named after the first.
// Throws Error, naming the file, line and column.
ReadTable read_tables(std::span<const Path> files, const Catalogue& catalogue, bool with_durations = false);

// A store may hold a nouveau log whose stage numbers were read in the wrong order. Such a run has no warp size.
// Gives it with the right stages, and nothing for any other run.
std::optional<RunTable> with_mended_stages(const RunTable& run);

// The statistics as reported.
std::vector<std::string> column_names(const RunTable& table);

// Hands Fossilize's CSV to `write` piece by piece: one header, then the shaders by archive and pipeline hash.
// A line above the header marks a run that is not whole, and read_tables reads that back.
void write_csv(const RunTable& table, const std::function<void(std::string_view)>& write);

// The same for a run of GL programs, as the log of shader-db's `run`: the driver's lines, by file.
void write_log(const RunTable& table, const std::function<void(std::string_view)>& write);

}  // namespace fossilstat
