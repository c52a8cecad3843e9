#include <algorithm>
#include <future>
#include <numeric>
#include <span>

#include "core/catalogue/stage.h"
#include "core/error.h"
#include "core/text.h"
#include "report/steps.h"

namespace fossilstat::comparing {
namespace {

constexpr uint32_t no_stage = UINT32_MAX;

// A shader, or with no_stage a pipeline that has none.
struct Entry {
  uint64_t hash = 0;
  uint32_t stage = 0;
  uint32_t row = 0;  // in RunTable::shaders, or with no_stage in RunTable::pipelines

  bool operator<(const Entry& other) const {
    if (hash != other.hash) return hash < other.hash;
    return stage != other.stage ? stage < other.stage : row < other.row;
  }
};

using Entries = std::span<const Entry>;

// A run's entries by archive, and sorted within each, where they stay in the processor's cache.
class SortedRun {
 public:
  SortedRun(const RunTable& run, const std::vector<uint32_t>& places, const std::vector<uint32_t>& stages,
            size_t archives)
      : starts_(archives + 1) {
    for (const PipelineRow& pipeline : run.pipelines) {
      const uint32_t place = places[pipeline.archive];
      if (place != absent_row) starts_[place + 1] += std::max(pipeline.shader_count, 1U);
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(starts_.back());
    std::vector<size_t> next = starts_;
    for (uint32_t i = 0; i < run.pipelines.size(); ++i) {
      const PipelineRow& pipeline = run.pipelines[i];
      const uint32_t place = places[pipeline.archive];
      if (place == absent_row) continue;
      if (pipeline.shader_count == 0) entries_[next[place]++] = {pipeline.hash, no_stage, i};
      for (uint32_t row = pipeline.first_shader; row < pipeline.first_shader + pipeline.shader_count; ++row) {
        entries_[next[place]++] = {pipeline.hash, stages[run.shaders[row].executable], row};
      }
    }
    for (size_t i = 0; i < archives; ++i) std::sort(entries_.data() + starts_[i], entries_.data() + starts_[i + 1]);
  }

  Entries of(size_t archive) const {
    return Entries(entries_).subspan(starts_[archive], starts_[archive + 1] - starts_[archive]);
  }
  size_t size() const { return entries_.size(); }

 private:
  std::vector<size_t> starts_;
  std::vector<Entry> entries_;
};

// Takes from each side the leading entries that have the lowest `key` of both.
template <class Key>
Both<Entries> take_lowest(Both<Entries>& rest, Key Entry::*key) {
  const bool before_first = rest.after.empty() || (!rest.before.empty() && rest.before[0].*key < rest.after[0].*key);
  const Key lowest = (before_first ? rest.before : rest.after)[0].*key;
  const auto take = [&](Entries& entries) {
    size_t count = 0;
    while (count < entries.size() && entries[count].*key == lowest) ++count;
    const Entries taken = entries.first(count);
    entries = entries.subspan(count);
    return taken;
  };
  return {take(rest.before), take(rest.after)};
}

bool any_left(const Both<Entries>& entries) { return !entries.before.empty() || !entries.after.empty(); }
const Entry& first_in(const Both<Entries>& entries) {
  return (entries.before.empty() ? entries.after : entries.before)[0];
}

std::optional<Fate> fate_of(const Both<std::optional<Status>>& status) {
  const auto crashes = [](const std::optional<Status>& each) { return each && is_compiler_fault(*each); };
  if (crashes(status.after) && !crashes(status.before)) return Fate::NewlyCrashing;
  if ((status.before == Status::Compiled) == (status.after == Status::Compiled)) return std::nullopt;
  if (status.after == Status::Compiled) return Fate::Gained;
  return status.after == Status::Unsupported ? Fate::NewlyUnsupported : Fate::Lost;
}

class Matcher {
 public:
  explicit Matcher(Comparison& comparison) : comparison_(comparison) {
    const std::vector<std::string>& stages = comparison.stages;
    selected_.resize(stages.size(), comparison.selection.stages.empty());
    for (const std::string& wanted : comparison.selection.stages) {
      bool found = false;
      for (size_t i = 0; i < stages.size(); ++i) {
        if (stage_matches(wanted, stages[i])) selected_[i] = found = true;
      }
      if (!found) throw Error("neither run has the stage '{}'; they have: {}", wanted, join(stages, ", "));
    }
  }

  // Returns how many pipelines both runs name.
  uint64_t match_archive(uint32_t archive, Both<Entries> rest) {
    uint64_t common = 0;
    while (any_left(rest)) {
      Both<Entries> pipeline = take_lowest(rest, &Entry::hash);
      common += !pipeline.before.empty() && !pipeline.after.empty() ? 1 : 0;
      const auto has_shaders = [](Entries entries) { return !entries.empty() && entries[0].stage != no_stage; };
      if (!has_shaders(pipeline.before) || !has_shaders(pipeline.after)) note_fate(archive, pipeline);
      while (any_left(pipeline)) match_stage(archive, take_lowest(pipeline, &Entry::stage));
    }
    return common;
  }

 private:
  void match_stage(uint32_t archive, const Both<Entries>& entries) {
    const Entry& first = first_in(entries);
    if (first.stage == no_stage || !selected_[first.stage]) return;
    for (uint32_t i = 0; i < std::max(entries.before.size(), entries.after.size()); ++i) {
      const auto row_in = [&](Entries side) { return i < side.size() ? side[i].row : absent_row; };
      const Shader shader{first.hash, {row_in(entries.before), row_in(entries.after)}, archive, first.stage, i};
      if (shader.row.before != absent_row && shader.row.after != absent_row) {
        comparison_.shaders.push_back(shader);
      } else {
        comparison_.only_in[shader.row.before == absent_row ? Side::After : Side::Before].push_back(shader);
      }
    }
  }

  void note_fate(uint32_t archive, const Both<Entries>& entries) {
    PipelineChange change{.archive = archive, .hash = first_in(entries).hash};
    bool has_stages = false;
    bool has_selected_stage = false;
    for (const Side side : both_sides) {
      if (entries[side].empty()) continue;
      const RunTable& run = *comparison_.runs[side];
      const Entry& first = entries[side][0];
      const Status status = first.stage == no_stage ? run.pipelines[first.row].status : Status::Compiled;
      change.status[side] = status;
      if (status != Status::Compiled) change.reason = run.reasons[run.pipelines[first.row].reason];
      for (const Entry& entry : entries[side]) {
        has_stages |= entry.stage != no_stage;
        has_selected_stage |= entry.stage != no_stage && selected_[entry.stage];
      }
    }
    if (has_stages && !has_selected_stage) return;
    const Status last = change.status.after ? *change.status.after : *change.status.before;
    const std::optional<Fate> fate = fate_of(change.status);
    if (fate && !is_unlisted(change, has_stages)) {
      change.fate = *fate;
      comparison_.pipelines.push_back(std::move(change));
    } else if (last != Status::Compiled) {
      ++comparison_.never_compiled[static_cast<size_t>(last)];
    }
  }

  // A pipeline without executables, such as a library of vertex input state, has no row in a CSV file.
  bool is_unlisted(const PipelineChange& change, bool has_stages) const {
    return !has_stages && std::ranges::all_of(both_sides, [&](Side side) {
      return change.status[side] ? change.status[side] == Status::Compiled
                                 : comparison_.runs[side]->info.origin != RunOrigin::Replay;
    });
  }

  Comparison& comparison_;
  std::vector<bool> selected_;  // by stage
};

// Fills in the comparison's stages, and returns the stage of each run's executables.
Both<std::vector<uint32_t>> number_stages(Comparison& comparison) {
  std::vector<std::string>& stages = comparison.stages;
  Both<std::vector<std::string>> names;
  for (const Side side : both_sides) {
    const StringPool& executables = comparison.runs[side]->executables;
    for (size_t i = 0; i < executables.size(); ++i)
      stages.push_back(names[side].emplace_back(canonical_stage(executables[i])));
  }
  std::ranges::sort(stages);
  stages.erase(std::unique(stages.begin(), stages.end()), stages.end());
  Both<std::vector<uint32_t>> numbers;
  for (const Side side : both_sides) {
    for (const std::string& name : names[side])
      numbers[side].push_back(std::ranges::lower_bound(stages, name) - stages.begin());
  }
  return numbers;
}

}  // namespace

uint64_t match_shaders(Comparison& comparison, const ArchivePlaces& places) {
  const Both<std::vector<uint32_t>> stages = number_stages(comparison);
  Matcher matcher(comparison);
  const auto sort_run = [&](Side side) {
    return SortedRun(*comparison.runs[side], places[side], stages[side], comparison.archives.size());
  };
  std::future<SortedRun> sorting = std::async(launch_for(comparison.runs.after->shaders.size()), sort_run, Side::After);
  const SortedRun before = sort_run(Side::Before);
  const SortedRun after = sorting.get();

  comparison.shaders.reserve(std::min(before.size(), after.size()));
  uint64_t common = 0;
  for (uint32_t i = 0; i < comparison.archives.size(); ++i)
    common += matcher.match_archive(i, {before.of(i), after.of(i)});
  return common;
}

}  // namespace fossilstat::comparing
