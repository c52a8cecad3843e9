#pragma once

#include "db/results/store.h"

namespace fossilstat {

// Joins the shards found in `files` into the finished run `name`, whole or not at all. From each file it takes the
// run called `name`, or else every run that is a shard. A missing, doubled, unfinished or mismatched shard is an
// Error. Where `tags` are empty, the shards' are kept.
RunInfo merge_shards(Store& store, const std::string& name, std::span<const Path> files, const RunTags& tags,
                     bool replace);

}  // namespace fossilstat
