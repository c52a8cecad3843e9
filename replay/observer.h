#pragma once

#include <chrono>
#include <set>

#include "core/process.h"
#include "core/run_info.h"
#include "replay/libraries.h"

namespace fossilstat {

// In a worker, finds the facts of core/identity.h by watching what the compiler does, as a build system finds a
// target's dependencies. No value that may be a secret leaves it.
class Observer {
 public:
  Observer();

  // Once the compiler is loaded: adds the options, the libraries and all that was observed so far.
  void describe(CompilerInfo& compiler, const CompilerSettings& settings);

  // What was observed since the last call.
  Facts news();

  // What the dependencies of an earlier run of this build are here and now, as far as that can be told.
  Facts present_values(const Facts& earlier);

 private:
  using Clock = std::chrono::steady_clock;

  void add_variable(Facts& facts, const std::string& name, bool names_files = false) const;
  void add_unseen_variables(Facts& facts);
  void add_late_library(Facts& facts, const Path& path) const;
  std::string places_for(const Path& library) const;

  Environment environment_;
  std::vector<LoadedLibrary> libraries_;  // those of the build
  std::set<std::string> known_libraries_;
  std::set<std::string> variables_;
  Facts uses_;                                           // read and written, of any variable
  std::map<std::string, Clock::time_point> next_looks_;  // at the files of each variable
};

}  // namespace fossilstat
