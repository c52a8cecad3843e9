#pragma once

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

bool holds_text(const LoadedLibrary& library, std::string_view text);

}  // namespace fossilstat
