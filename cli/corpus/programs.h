#pragma once

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <string>

#include "db/corpus/source.h"

// What `info` and `extract` do with GL programs.
namespace fossilstat::cli {

// A paragraph for each folder. Both throw Error for a file that this machine cannot read.
std::string programs_as_text(std::span<const ArchiveLocation> programs, bool each_program);
nlohmann::ordered_json programs_as_json(std::span<const ArchiveLocation> programs);

// Writes as a clean file the one that `typed` names. That may be empty when there is only one.
void extract_program(std::span<const ArchiveLocation> programs, std::string_view typed, const Path& output);

}  // namespace fossilstat::cli
