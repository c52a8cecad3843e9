#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/file.h"

namespace fossilstat {

// The program or a shared library, as loaded into this process.
struct LoadedLibrary {
  std::string name;  // the file's name without its folder; "program" for the program
  Path path;
  std::string build_id;  // from memory, so it is that of the code that runs; empty when it has none
};

std::vector<LoadedLibrary> loaded_libraries();

// Text that changes whenever the library does.
std::string fingerprint(const LoadedLibrary& library);

// Those of `words` that end a C string among the library's constants. A linker may store one string as the tail
// of another, so a whole match cannot be asked for. Words need three characters.
std::set<std::string> words_in(const LoadedLibrary& library, const std::vector<std::string>& words);

}  // namespace fossilstat
