#pragma once

#include <map>
#include <string>

#include "ci/patches/blocks.h"
#include "ci/patches/git.h"
#include "ci/patches/series.h"

namespace fossilstat::ci {

// The ref that amending the series moves. Throws Error when its tip is not a branch or HEAD, or when a worktree is in
// the middle of a rebase, a merge or the like of it.
std::string ref_to_amend(const Git& repository, const Series& series);

struct NewBlock {
  std::string text;  // empty when nothing changed
  Measured measured;
};

struct Amendment {
  size_t messages_changed = 0;
  std::string backup_ref;  // empty when nothing changed
};

// Writes each block into the message of the commit with that id. Trees, authors and dates stay. Commits are signed, and
// their notes copied, where `git rebase` would do so. The ref and its backup are written in one transaction, which
// fails if the ref has moved.
Amendment amend_series(const Git& repository, const Series& series, const std::string& ref,
                       const std::map<std::string, NewBlock>& blocks);

}  // namespace fossilstat::ci
