#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/process.h"

// Variables that list paths, and the folders where libraries lie.
namespace fossilstat {

// The variable's value; empty when it is not set.
std::string value_in(const Environment& environment, const std::string& variable);
// The entries of a variable that lists paths between colons, or of `otherwise` when it is empty.
std::vector<Path> paths_in(const Environment& environment, const std::string& variable,
                           std::string_view otherwise = {});
// Does nothing when the list has that entry.
void append_to_list(Environment& environment, const std::string& variable, std::string_view entry, char separator);

std::vector<Path> library_folders(const Path& prefix);
std::optional<Path> find_in_folders(const std::vector<Path>& folders, const Path& name);

}  // namespace fossilstat
