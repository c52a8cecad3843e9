#pragma once

#include <string>

#include "ci/patches/build_steps.h"
#include "replay/replay.h"

namespace fossilstat::ci {

// Gives the compiler of a commit: the copy that was kept of it, or else a build.
//
// The working tree is built in the user's own build folder, if the recipe names one. Anything else is built in one
// worktree of our own, kept between commands so that builds are incremental. The repository does not list that
// worktree, so deleting its folder leaves no trace. One command uses it at a time; others wait.
class Workshop {
 public:
  // `config` must have a recipe.
  Workshop(const Git& repository, const Config& config, const Store& store);

  const Git& git() const { return git_; }
  // The user's files as a commit.
  Commit working_tree() const { return repository_.snapshot(left_out_); }

  // These give `request`, aimed at the commit's compiler and tagged with the commit. It is good until the next build.
  ReplayRequest build(const Commit& commit, ReplayRequest request);
  ReplayRequest kept_or_built(const Commit& commit, ReplayRequest request);

  // Whether the run's compiler was built by this recipe, as it now stands.
  bool has_recipe_of(const RunInfo& run) const;

 private:
  void check_out(const Commit& commit) const;
  void link_subprojects() const;
  void configure(const Commit& commit) const;
  void run(const BuildRecipe::Commands& steps, const BuildPlace& place, const Commit& commit) const;
  std::string digest_of_recipe(bool with_scripts) const;
  void check_products(const Commit& commit, const CompilerSettings& settings, bool in_place) const;
  bool is_built(const std::string& text) const;
  bool stands_alone(const Facts& facts) const;
  ReplayRequest aim(const Commit& commit, const BuildPlace& place, ReplayRequest request) const;

  Git repository_;
  std::vector<Path> left_out_;
  BuildRecipe recipe_;
  std::optional<BuildPlace> theirs_;
  Path folder_;
  FileDescriptor lock_;
  Git git_;
  BuildPlace ours_;
};

// The tree that a run's compiler was built from; empty when no recipe built it.
std::string tree_of(const RunInfo& run);

// The repository that `config` builds. Throws an Error that says what to write when it has no recipe.
Git repository_to_build(const Config& config);

}  // namespace fossilstat::ci
