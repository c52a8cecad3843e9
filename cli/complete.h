#pragma once

#include <string>
#include <vector>

namespace fossilstat::cli {

// What the last of `words`, the command line so far, may become. The candidate "*" stands for any file's name.
std::vector<std::string> completions(const std::vector<std::string>& words);

}  // namespace fossilstat::cli
