#pragma once

#include <map>
#include <vector>

#include "core/file.h"

// How Fossilize names the files of one capture. It writes to BASE.1.foz, BASE.2.foz and so on only what BASE.foz
// lacks, and its layer puts a hash of the application at the end of BASE.
namespace fossilstat::fossil {

// Ends in .foz or .foz.zst, in any letter case.
bool has_foz_name(const Path& path);

// The files beside a file that its name relates it to.
struct Family {
  std::vector<Path> bases;       // game.HASH.foz and then game.foz, for game.HASH.1.foz
  std::vector<Path> extensions;  // those that have this file among their bases, sorted
};

// Lists each folder once.
class Families {
 public:
  Family of(const Path& file);

 private:
  std::map<Path, std::map<Path, Family>> folders_;  // in each by file name, with file names for paths
};

}  // namespace fossilstat::fossil
