#pragma once

#include <span>

#include "db/results/store.h"

// Pipelines by the names that reports print. One that crashed has no shaders, so a stage in a name is passed over.
namespace fossilstat {

// "apps/blender/04abc4daaa217f04"
std::string pipeline_name(const PipelineKey& key);

// Which of `keys` may be meant by "apps/blender/04abc4daaa217f04/fs", by its leading parts, or by the start of a hash.
std::vector<size_t> pipelines_named(std::span<const PipelineKey> keys, std::string_view name);

// The one that is meant. Of one pipeline in several archives, it is the first. Throws Error when there is none, or
// lists the candidates. `where` names what the keys are of.
size_t find_pipeline(std::span<const PipelineKey> keys, std::string_view name, std::string_view where);

// The same in a run, which may be unfinished if the pipeline did not compile.
StoredPipeline find_pipeline(const Store& store, const RunInfo& run, std::string_view name);

}  // namespace fossilstat
