#include "replay/triage/reduce/reduction.h"

#include <algorithm>

#include "core/interrupt.h"

namespace fossilstat::reducing {

Reduction::Reduction(Bundle start, Symptom symptom) : best_(std::move(start)), symptom_(std::move(symptom)) {
  for (const auto& [hash, code] : best_.modules()) rules_[hash] = validity_of(code);
}

bool Reduction::has_invalid_module() const {
  return std::ranges::any_of(rules_, [](const auto& module) { return module.second == Validity::None; });
}

// Takes the candidate if it is smaller too.
bool Reduction::shows_symptom(const Bundle& candidate) {
  check_interrupt();
  on_step_(step_);
  const std::string archive = candidate.bytes();
  const Digest digest = digest_of(archive);
  if (!verdicts_.contains(digest)) {
    const auto is_sound = [&](const auto& module) {
      return module.second == best_.modules().at(module.first) || is_valid(module.second, rules_.at(module.first));
    };
    const bool sound = std::ranges::all_of(candidate.modules(), is_sound);
    tests_ += sound ? 1 : 0;
    verdicts_[digest] = sound && symptom_(archive);
  }
  if (verdicts_[digest] && candidate.spirv_bytes() < best_.spirv_bytes()) best_ = candidate;
  return verdicts_[digest];
}

bool Reduction::try_module(uint64_t hash, const Words& code) {
  return code.size() < best_.modules().at(hash).size() && shows_symptom(best_.with_module(hash, code));
}

// The other stages cannot be left out without changing the pipeline's state, so they are only emptied.
void Reduction::drop_stages() {
  step_ = "stages";
  for (const VkShaderStageFlagBits stage : {VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_STAGE_GEOMETRY_BIT}) {
    const Bundle candidate = best_.without_stage(stage);
    if (candidate.spirv_bytes() < best_.spirv_bytes()) shows_symptom(candidate);
  }
}

void Reduction::edit(uint64_t hash, const EditKind& kind) {
  step_ = kind.name;
  // Dead code goes with each edit, unless the symptom needs some that is dead already.
  const Words pruned = SpirvModule(best_.modules().at(hash)).pruned();
  const bool may_prune = pruned == best_.modules().at(hash) || try_module(hash, pruned);

  SpirvModule module(best_.modules().at(hash));
  std::vector<Edit> edits = kind.find(module);
  for (size_t chunk = edits.size(); chunk > 0; chunk = chunk == 1 ? 0 : (std::min(chunk, edits.size()) + 1) / 2) {
    // From the end, since uses come after what they keep alive.
    for (size_t kept = 0; kept < edits.size();) {
      const size_t end = edits.size() - kept;
      const size_t count = std::min(chunk, end);
      const Words edited = module.with(std::span(edits).subspan(end - count, count));
      if (try_module(hash, may_prune ? SpirvModule(edited).pruned() : edited)) {
        module = SpirvModule(best_.modules().at(hash));
        edits = kind.find(module);
      } else {
        kept += count;
      }
    }
  }
}

void Reduction::optimise(uint64_t hash) {
  const std::vector<std::vector<std::string>> recipes = {
      {"-Os"},
      {"--eliminate-dead-branches", "--merge-blocks"},
      {"--inline-entry-points-exhaustive", "--eliminate-dead-functions", "--private-to-local", "--ssa-rewrite",
       "--eliminate-dead-code-aggressive"},
      {"--freeze-spec-const", "--fold-spec-const-op-composite", "--unify-const"},
      {"--unify-const"},
      {"--eliminate-dead-members"},
  };
  step_ = "spirv-opt";
  for (const std::vector<std::string>& options : recipes) {
    if (const std::optional<Words> code = optimised(best_.modules().at(hash), options)) try_module(hash, *code);
  }
}

void Reduction::run(std::function<void(std::string_view)> on_step) {
  on_step_ = std::move(on_step);
  drop_stages();
  for (size_t size = 0; size != best_.spirv_bytes();) {
    size = best_.spirv_bytes();
    std::vector<uint64_t> hashes;
    for (const auto& [hash, code] : best_.modules()) hashes.push_back(hash);
    for (const EditKind& kind : edit_kinds()) {
      for (const uint64_t hash : hashes) edit(hash, kind);
    }
    for (const uint64_t hash : hashes) optimise(hash);
    if (size != best_.spirv_bytes()) continue;

    step_ = "spirv-reduce";
    for (const uint64_t hash : hashes) {
      run_spirv_reduce(Words(best_.modules().at(hash)),
                       [&](const Words& code) { return shows_symptom(best_.with_module(hash, code)); });
    }
  }
}

}  // namespace fossilstat::reducing
