#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/file.h"

namespace fossilstat::fossil {

// One way to reach an archive, before it has its final name.
struct Route {
  Path path;
  std::vector<std::string> parts;  // of its absolute path; a game's name stands for its folder
  size_t name_length = 0;          // how many of the last parts make its name
  std::string suffix;              // that its name has only when a namesake lies in the same folder
  bool keeps_suffix = false;
  bool is_named_outright = false;
  std::vector<Path> files;  // these two are as in ArchiveLocation
  std::vector<Path> neighbours;

  Path absolute() const;
  std::string name() const;
};

// Makes one route of those to the files of one application, and tells the others their neighbours.
std::vector<Route> gather_applications(std::vector<Route> routes, std::set<std::string>& problems);

}  // namespace fossilstat::fossil
