#pragma once

#include <memory>

#include "db/corpus/source.h"
#include "db/results/run_writer.h"
#include "replay/replay.h"

namespace fossilstat {

// Where a planned pipeline lies in its archive, and how it relates to the others there.
struct PipelineSource {
  uint64_t cost = 0;    // an estimate, from the size of its shaders
  uint32_t index = 0;   // in Source::pipelines()
  uint32_t anchor = 0;  // the index of the largest library that it links, or its own
  uint32_t family = 0;  // alike for a library with shaders and all that link it
  uint32_t damage = 0;  // in Plan::damage; 0 when it has none
};

// The pipelines that one run is to cover.
struct Plan {
  std::vector<std::string> archive_names;
  std::vector<std::unique_ptr<Source>> archives;  // null where unreadable
  std::vector<PlannedPipeline> pipelines;         // by archive
  std::vector<PipelineSource> sources;            // one for each
  StringPool damage;
  std::vector<std::string> problems;
  std::string corpus_digest;  // before any shard or selection was taken
  bool partial = false;
  std::string passed_over;  // a sentence on the files that are for another kind of compiler, if there are any

  PipelineKey key(size_t pipeline) const {
    return {archive_names[pipelines[pipeline].archive], pipelines[pipeline].hash};
  }
  std::string bundle(size_t pipeline) { return archives[pipelines[pipeline].archive]->bundle(sources[pipeline].index); }
};

// Reads the corpus on `threads` threads, and keeps the request's shard and selection. Throws Error for a path that
// is not there or that this machine cannot read, and for a corpus with nothing that its compiler takes.
Plan make_plan(const ReplayRequest& request, unsigned threads);

}  // namespace fossilstat
