#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/file.h"
#include "core/process.h"

namespace fossilstat::ci {

struct Commit {
  std::string id;
  std::string tree;
  std::vector<std::string> parents;
  std::string subject;

  std::string short_id() const { return id.substr(0, 12); }
  std::string title() const;  // the short id and the subject, safe to print
};

// `arguments` as a command that does not see GIT_DIR and its like. Git sets those for hooks and `rebase --exec`, and
// they would aim a command in another checkout at the user's index.
Command command_outside_git(const Path& folder, const std::vector<std::string>& arguments);

// One checkout of a git repository. Failures are Errors that quote git; after Ctrl-C they are Interrupted.
class Git {
 public:
  // The checkout that holds `folder`.
  explicit Git(const Path& folder);

  const Path& root() const { return root_; }
  // The .git folder that all checkouts of the repository share.
  Path common_folder() const;

  CommandResult attempt(const std::vector<std::string>& arguments, const std::string& input = {},
                        const Environment& environment = {}) const;
  // These give its standard output, `line` without the line end.
  std::string run(const std::vector<std::string>& arguments, const std::string& input = {},
                  const Environment& environment = {}) const;
  std::string line(const std::vector<std::string>& arguments, const std::string& input = {},
                   const Environment& environment = {}) const;

  // `revision` is as a user typed it, and is never taken for an option.
  Commit commit(const std::string& revision) const;
  // Those that `tip` has and none of `bases` has, parents first. All are full ids.
  std::vector<Commit> commits(const std::string& tip, const std::vector<std::string>& bases) const;
  // The ref that moves when a commit is made on `revision`: refs/heads/..., or HEAD when that is detached.
  std::optional<std::string> branch_ref(const std::string& revision) const;

  // The working tree as a commit on no branch, or HEAD when they are alike. It has the files that git neither tracks
  // nor ignores too, except large ones, captures and `left_out`.
  Commit snapshot(const std::vector<Path>& left_out) const;

 private:
  std::vector<Commit> list(std::vector<std::string> selection) const;
  std::string untracked_sources(const std::vector<Path>& left_out) const;

  Path root_;
};

}  // namespace fossilstat::ci
