#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/interrupt.h"
#include "replay/again.h"
#include "replay/machine.h"
#include "replay/summary.h"

namespace fossilstat {
namespace {

PipelineListings take_listings(Outcome& outcome) {
  PipelineListings listings;
  for (ShaderStats& shader : outcome.shaders) listings.push_back(std::move(shader.listings));
  return listings;
}

void compile_for_listings(const Store& store, const RunInfo& run, const ListingRequest& request,
                          std::span<const StoredPipeline> pipelines, const ListingSink& sink) {
  const InterruptGuard guard;
  Plan plan = plan_of(run, pipelines);
  Launcher launcher = launch_as_then(run, {.detail = request.detail});
  Batch batch{.pipelines = std::vector<size_t>(pipelines.size())};
  std::iota(batch.pipelines.begin(), batch.pipelines.end(), 0);
  batch.on_outcome = [&](size_t index, Outcome outcome) {
    const StoredPipeline plain = stored_pipeline(store, run, pipelines[index].key);
    const std::string problem = listing_mismatch(plain.outcome, outcome, plain.type);
    sink(index, problem.empty() ? take_listings(outcome) : PipelineListings(), problem);
  };
  const auto jobs = static_cast<unsigned>(std::min<size_t>(settled({.jobs = request.jobs}).jobs, pipelines.size()));
  compile_batch(launcher, plan, {.limits = settled({.jobs = jobs}), .quiet = request.quiet}, std::move(batch));
  check_same_compiler(run, launcher.compiler());
}

}  // namespace

void for_listings(const Store& store, const RunInfo& run, const ListingRequest& request, const ListingSink& sink) {
  if (run.origin != RunOrigin::Replay) {
    throw Error("'{}' came from a file, which has no listings; replay the captures with 'fossilstat run NAME PATH...'",
                run.name);
  }
  std::vector<StoredPipeline> lacking;
  std::vector<size_t> places;
  for (size_t place = 0; place < request.keys.size(); ++place) {
    StoredPipeline stored = stored_pipeline(store, run, request.keys[place]);
    if (request.detail == Detail::Assembly && has_listings(stored.outcome)) {
      sink(place, take_listings(stored.outcome), "");
    } else {
      lacking.push_back({.key = stored.key, .type = stored.type, .input = stored.input});
      places.push_back(place);
    }
  }
  if (lacking.empty()) return;
  try {
    compile_for_listings(store, run, request, lacking,
                         [&](size_t index, PipelineListings listings, const std::string& problem) {
                           sink(places[index], std::move(listings), problem);
                         });
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    // That command would measure whatever the build folder holds today.
    if (run.compiler.facts.contains(source_fact))
      throw Error("the listings of the run '{}' cannot be made now: {}", run.name, error.what());
    throw Error(
        "the listings of the run '{}' cannot be made now: {}\nWith that compiler and corpus in place, run:\n  {}{}",
        run.name, error.what(), run_command_line(run), request.detail == Detail::Assembly ? " --keep-asm" : "");
  }
}

}  // namespace fossilstat
