#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/file.h"
#include "report/comparison.h"

namespace fossilstat {

// Whether `name` is a run in `database` rather than a file. Throws Error, with a suggestion, when it is neither.
bool is_stored_side(const std::string& name, const Path& database);

// Loads each name, in parallel: a finished run in `database`, or else a CSV file or shader-db log, plain or .zst.
// The database need not exist when all are files. Doubts about a file or the catalogue go to standard error.
std::vector<SharedRun> load_sides(std::span<const std::string> names, const Path& database, const Catalogue& catalogue);

// Names on standard error the rows of the user's catalogue that describe nothing in these runs.
void warn_of_idle_rows(std::span<const SharedRun> runs, const Catalogue& catalogue);

}  // namespace fossilstat
