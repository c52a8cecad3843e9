#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/file.h"
#include "core/run_info.h"

// A run can be named by its place in a branch: passed:BRANCH is the latest that passed the gate, and latest:BRANCH the
// latest of all. Either may end in :GPU. Unfinished runs, shards and selections never count.
namespace fossilstat {

bool is_baseline_name(std::string_view side);

// The run that a baseline name stands for, if any. With `other`, the run that it will be compared with, only runs for
// that one's GPU and compiler family count, and none dated after it. Throws Error when several GPUs remain.
std::optional<RunInfo> find_baseline(const std::vector<RunInfo>& runs, std::string_view name, const RunInfo* other);

// Throws Error unless `run` may be the first of the history that the baseline name `side` stands for: a mistyped name
// or a lost baseline must not look like a first night. With `accepted`, only its branch and GPU must be the named ones.
void check_starts_history(const std::vector<RunInfo>& runs, const std::string& side, const RunInfo& run, bool accepted);

// These give back any other side as it is, and then leave the database alone. They say on standard error which run
// they chose, and throw Error when there is none, or when the latest run is unfinished and is not only the first side.
std::string resolve_side(const Path& database, const std::string& side);
std::pair<std::string, std::string> resolve_sides(const Path& database, const std::string& before,
                                                  const std::string& after);

}  // namespace fossilstat
