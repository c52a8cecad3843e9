#pragma once

#include <cstdint>
#include <string>

#include "ci/config/config.h"
#include "ci/patches/git.h"
#include "core/run_info.h"

namespace fossilstat::ci {

// A worktree and a build folder of our own, kept between commands so that builds are incremental. The repository does
// not list the worktree, so deleting the folder leaves no trace. One command uses it at a time; others wait.
class Workshop {
 public:
  // ab keeps its base in a workshop apart, so that the next try rebuilds only what was edited, and so that both
  // compilers are still there for `diff`. Whoever needs both takes the base first.
  enum class Kind : uint8_t { Base, Work };

  // `config` must have a recipe.
  Workshop(const Git& repository, const Config& config, Kind kind = Kind::Work);

  const Git& git() const { return git_; }

  // Builds the commit and gives `settings` aimed at its compiler, which is good until the next build. The build system
  // is asked every time, as only it knows all that the result depends on. The Error of a failed build
  // names the commit and holds the end of the output.
  CompilerSettings build(const Commit& commit, CompilerSettings settings) const;
  // The same for other settings, when `commit` was the last to be built.
  CompilerSettings aim(const Commit& commit, CompilerSettings settings) const;

 private:
  void check_out(const Commit& commit) const;
  std::string expand(const std::string& text) const;
  void configure(const Commit& commit) const;
  void run_steps(const BuildRecipe::Commands& steps, const Commit& commit) const;
  Path product(const std::string& text, const Commit& commit) const;

  BuildRecipe recipe_;
  Path config_folder_;
  Path folder_;
  FileDescriptor lock_;
  Git git_;
};

// The repository that `config` builds. Throws an Error that says what to write when it has no recipe.
Git repository_to_build(const Config& config);

}  // namespace fossilstat::ci
