#pragma once

#include "ci/config/config.h"
#include "ci/patches/git.h"
#include "core/error.h"

namespace fossilstat::ci {

// A checkout and its build folder, in which the commands of a recipe run.
struct BuildPlace {
  Path source;
  Path build;
  Path config_folder;

  // With its placeholders filled in.
  std::string expand(const std::string& text) const;
};

class BuildFailed : public Error {
 public:
  using Error::Error;
};

// Shows their progress. BuildFailed names the commit and holds the end of the output, all of which goes to `log`.
void run_steps(const BuildRecipe::Commands& steps, const Environment& variables, const BuildPlace& place,
               const Commit& commit, const Path& log);

}  // namespace fossilstat::ci
