#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/file.h"
#include "report/comparison.h"

namespace fossilstat {

// Loads each name, in parallel: a finished run in `database`, or else a CSV file or shader-db log, plain or .zst.
// The database need not exist when all are files. Doubts about a file go to standard error.
std::vector<SharedRun> load_sides(std::span<const std::string> names, const Path& database, const Catalogue& catalogue);

// load_sides and compare, with Catalogue::load().
Comparison compare_sides(const std::string& before, const std::string& after, const Path& database,
                         const Selection& selection = {});

}  // namespace fossilstat
