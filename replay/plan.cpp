#include "replay/plan.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>

#include "core/compiler_table.h"
#include "core/interrupt.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "replay/hooks.h"
#include "replay/shards.h"

namespace fossilstat {
namespace {

// What one archive adds to a plan.
struct ArchivePart {
  std::vector<PlannedPipeline> pipelines;
  std::vector<PipelineSource> sources;
  std::vector<std::pair<uint32_t, std::string>> damage;
  std::vector<std::string> problems;
};

uint32_t family_of(std::vector<PipelineSource>& sources, uint32_t index) {
  while (sources[index].family != index) index = sources[index].family = sources[sources[index].family].family;
  return index;
}

// `links` are pairs of a pipeline and a library of it.
void relate(std::vector<PipelineSource>& sources, const std::vector<std::pair<uint32_t, uint32_t>>& links) {
  for (const auto& [user, library] : links) {
    // A library without shaders costs nothing to make again, and often half an archive shares it.
    if (sources[library].cost == 0) continue;
    uint32_t& anchor = sources[user].anchor;
    if (anchor == user || sources[library].cost > sources[anchor].cost) anchor = library;
    const uint32_t family = family_of(sources, library);
    sources[family_of(sources, user)].family = family;
  }
  for (uint32_t i = 0; i < sources.size(); ++i) sources[i].family = family_of(sources, i);
}

ArchivePart survey(Source& archive, uint32_t archive_index) {
  ArchivePart part;
  std::vector<std::pair<uint32_t, uint32_t>> links;
  for (uint32_t i = 0; i < archive.pipelines().size(); ++i) {
    check_interrupt();
    Resolution resolution = archive.resolve(i);
    const PipelineId& id = archive.pipelines()[i];
    part.pipelines.push_back({id.hash, resolution.digest, archive_index, id.type});
    part.sources.push_back({.cost = resolution.size, .index = i, .anchor = i, .family = i});
    if (!resolution.damage.empty()) part.damage.emplace_back(i, std::move(resolution.damage));
    for (const size_t library : resolution.libraries) links.emplace_back(i, library);
  }
  relate(part.sources, links);
  archive.check_unused();
  archive.check_unchanged();
  part.problems = archive.problems();
  return part;
}

std::vector<ArchivePart> survey_all(const std::vector<ArchiveLocation>& locations, Plan& plan, unsigned threads) {
  std::vector<ArchivePart> parts(locations.size());
  plan.archives.resize(locations.size());
  std::atomic<uint32_t> next = 0;
  const auto work = [&] {
    const Unobserved no_compiler_here;  // noting each open of thousands of files would show in a repeated run
    for (uint32_t i = next++; i < locations.size(); i = next++) {
      try {
        plan.archives[i] = open_source(locations[i]);
        plan.archives[i]->read_ahead(threads);
        parts[i] = survey(*plan.archives[i], i);
      } catch (const Damaged& error) {
        parts[i].problems.emplace_back(error.what());
      } catch (...) {
        next = locations.size();
        throw;
      }
    }
  };
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < std::min<size_t>(threads, locations.size()); ++i)
    others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
  check_interrupt();
  return parts;
}

std::string corpus_digest_of(const Plan& plan) {
  Digester digester;
  uint32_t archive = UINT32_MAX;
  for (const PlannedPipeline& pipeline : plan.pipelines) {
    if (std::exchange(archive, pipeline.archive) != pipeline.archive) digester.add(plan.archive_names[archive]);
    digester.add(pipeline.hash).add(pipeline.input);
  }
  return digester.finish().hex();
}

void keep_only(Plan& plan, const std::function<bool(size_t)>& wanted) {
  size_t kept = 0;
  for (size_t i = 0; i < plan.pipelines.size(); ++i) {
    if (!wanted(i)) continue;
    plan.pipelines[kept] = plan.pipelines[i];
    plan.sources[kept++] = plan.sources[i];
  }
  plan.pipelines.resize(kept);
  plan.sources.resize(kept);
}

// Leaves in `found` what the compiler takes, and returns a sentence on the rest.
std::string keep_own_kind(FoundArchives& found, const CompilerRow& compiler) {
  std::vector<ArchiveLocation> others = take_programs(found);
  const bool is_gl = compiler.api == Api::Gl;
  if (is_gl) others.swap(found.archives);
  if (others.empty()) return "";
  const std::vector<std::string> takers = compiler_names(is_gl ? Api::Vulkan : Api::Gl);
  return fmt::format("Left out {}, which {} does not take; use --compiler with one of {}",
                     counted(others.size(), is_gl ? "Vulkan archive" : "GL program"), compiler.name,
                     join(takers, ", "));
}

[[noreturn]] void refuse_empty_corpus(const ReplayRequest& request, const Plan& plan) {
  const std::vector<std::string> paths(request.corpus.begin(), request.corpus.end());
  std::vector<std::string> lines = plan.problems;
  const bool is_gl = compiler_for(request.settings).api == Api::Gl;
  lines.insert(lines.begin(),
               fmt::format("found no {} in {}", is_gl ? ".shader_test file" : "pipeline", join(paths, ", ")));
  if (!plan.passed_over.empty()) lines.push_back(plan.passed_over);
  throw Error("{}", join(lines, "\n"));
}

}  // namespace

Plan make_plan(const ReplayRequest& request, unsigned threads) {
  FoundArchives found = find_sources(request.corpus);
  if (!found.all_readable) throw Error("{}", join(found.problems, "\n"));

  Plan plan{.problems = std::move(found.problems)};
  plan.passed_over = keep_own_kind(found, compiler_for(request.settings));
  plan.damage.intern("");
  for (const ArchiveLocation& location : found.archives) plan.archive_names.push_back(location.name);
  for (ArchivePart& part : survey_all(found.archives, plan, threads)) {
    for (const auto& [index, reason] : part.damage) part.sources[index].damage = plan.damage.intern(reason);
    plan.pipelines.insert(plan.pipelines.end(), part.pipelines.begin(), part.pipelines.end());
    plan.sources.insert(plan.sources.end(), part.sources.begin(), part.sources.end());
    plan.problems.insert(plan.problems.end(), part.problems.begin(), part.problems.end());
    part = {};
  }
  if (plan.pipelines.empty()) refuse_empty_corpus(request, plan);
  plan.corpus_digest = corpus_digest_of(plan);

  if (request.select) {
    std::vector<Candidate> candidates;
    for (size_t i = 0; i < plan.pipelines.size(); ++i) candidates.push_back({plan.key(i), plan.sources[i].cost});
    const std::vector<bool> selected = request.select(candidates);
    keep_only(plan, [&](size_t i) { return selected[i]; });
    plan.partial = true;
  }
  if (request.shard.count > 1) {
    const std::vector<uint32_t> shards = assign_shards(plan, request.shard.count);
    keep_only(plan, [&](size_t i) { return shards[i] == request.shard.index; });
  }
  return plan;
}

}  // namespace fossilstat
