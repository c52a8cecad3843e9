#pragma once

#include "core/error.h"
#include "replay/batch.h"

// Gives pipelines of a stored run to its own compiler again.
namespace fossilstat {

// Throws Error for a key that the run lacks.
StoredPipeline stored_pipeline(const Store& store, const RunInfo& run, const PipelineKey& key);

// Of these pipelines, in their order. Throws Error when a capture is gone, or is not what it was. With `on_loss`, that
// gets the error, and the pipeline's place in the plan is not to be used.
using LossHandler = std::function<void(size_t pipeline, const Error& error)>;
Plan plan_of(const RunInfo& run, std::span<const StoredPipeline> pipelines, const LossHandler& on_loss = {});

// Starts the run's compiler with the settings and variables that it had then; `setup` gives the rest. Throws Error when
// that compiler is out of reach.
Launcher launch_as_then(const RunInfo& run, protocol::Setup setup);

// Throws Error, naming a difference, unless this is the run's compiler.
void check_same_compiler(const RunInfo& run, const CompilerInfo& compiler);

// Why the listings of `listed` are not those of the result `plain`, or nothing when they are.
std::string listing_mismatch(const Outcome& plain, const Outcome& listed, PipelineType type);

}  // namespace fossilstat
