#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/compiler_table.h"
#include "core/error.h"
#include "core/text.h"
#include "report/steps.h"

namespace fossilstat::comparing {
namespace {

struct RunArchive {
  std::string path;
  uint64_t lowest_hash = UINT64_MAX;  // tells apart archives of one file name
  bool has_shaders = false;
};

using RunArchives = std::vector<RunArchive>;
using Prefixes = std::pair<std::string, std::string>;  // leading folders, before and after

size_t folder_length(std::string_view path) { return path.rfind('/') + 1; }
std::string_view file_name_of(std::string_view path) { return path.substr(folder_length(path)); }

RunArchives archives_of(const RunTable& run) {
  RunArchives archives(run.archives.size());
  for (size_t i = 0; i < archives.size(); ++i) {
    std::string& path = archives[i].path = run.archives[i];
    std::ranges::replace(path, '\\', '/');
    if (path.find("./") != std::string::npos || path.find("//") != std::string::npos)
      path = Path(path).lexically_normal();
    if (path.ends_with(".foz.zst")) path.resize(path.rfind('.'));
  }
  for (const PipelineRow& pipeline : run.pipelines) {
    if (pipeline.shader_count == 0) continue;
    RunArchive& archive = archives[pipeline.archive];
    archive.lowest_hash = std::min(archive.lowest_hash, pipeline.hash);
    archive.has_shaders = true;
  }
  return archives;
}

// What is left of two paths without the folders and file name that they end in alike.
Prefixes differing_starts(std::string_view before, std::string_view after) {
  while (!before.empty() && !after.empty()) {
    const size_t before_cut = folder_length(before.substr(0, before.size() - 1));
    const size_t after_cut = folder_length(after.substr(0, after.size() - 1));
    if (before.substr(before_cut) != after.substr(after_cut)) break;
    before = before.substr(0, before_cut);
    after = after.substr(0, after_cut);
  }
  return {std::string(before), std::string(after)};
}

// The likeliest leading folders, going by a sample of the archives that have a namesake in the other run.
std::vector<Prefixes> candidate_prefixes(const Both<RunArchives>& archives, bool are_logs) {
  constexpr size_t sample_size = 64;
  constexpr size_t most_candidates = 16;
  std::unordered_map<std::string_view, std::vector<std::string_view>> namesakes;
  for (const RunArchive& archive : archives.after) namesakes[file_name_of(archive.path)].push_back(archive.path);
  std::vector<std::string_view> sample;
  for (const RunArchive& archive : archives.before) {
    if (namesakes.contains(file_name_of(archive.path))) sample.push_back(archive.path);
  }
  std::ranges::sort(sample);

  std::map<Prefixes, size_t> votes;
  for (size_t i = 0; i < sample.size(); i += sample.size() / sample_size + 1) {
    for (const std::string_view other : namesakes[file_name_of(sample[i])]) {
      const Prefixes prefixes = differing_starts(sample[i], other);
      // A log has no hashes that would tell one application's 1.shader_test from another's.
      const bool only_name_agrees = prefixes.first.size() == folder_length(sample[i]);
      if (!are_logs || !only_name_agrees || prefixes.first.empty() || prefixes.second.empty()) ++votes[prefixes];
    }
  }
  std::vector<Prefixes> candidates;
  candidates.reserve(votes.size());
  for (const auto& vote : votes) candidates.push_back(vote.first);
  std::ranges::stable_sort(candidates, std::greater(), [&](const Prefixes& each) { return votes[each]; });
  candidates.resize(std::min(candidates.size(), most_candidates));
  return candidates;
}

bool all_start_with(const RunArchives& archives, const std::string& prefix) {
  return std::ranges::all_of(archives, [&](const RunArchive& archive) { return archive.path.starts_with(prefix); });
}

Prefixes leading_folders(const Both<RunArchives>& archives, bool are_logs) {
  std::unordered_map<std::string_view, uint64_t> after_hashes;
  for (const RunArchive& archive : archives.after) after_hashes[archive.path] = archive.lowest_hash;
  // A point for each archive that finds its like, and another if their contents agree.
  const auto score = [&](const Prefixes& prefixes) {
    size_t points = 0;
    for (const RunArchive& archive : archives.before) {
      if (!archive.path.starts_with(prefixes.first)) continue;
      const auto found = after_hashes.find(prefixes.second + archive.path.substr(prefixes.first.size()));
      if (found != after_hashes.end()) points += found->second == archive.lowest_hash ? 2 : 1;
    }
    return points;
  };
  Prefixes best;
  size_t best_score = score(best);
  if (best_score >= 2 * std::min(archives.before.size(), archives.after.size())) return best;
  const bool some_agree = best_score > 0;
  for (const Prefixes& candidate : candidate_prefixes(archives, are_logs)) {
    // One run may cover just a folder of the other's corpus, but then all its archives lie there.
    const bool leads_before = all_start_with(archives.before, candidate.first);
    const bool leads_after = all_start_with(archives.after, candidate.second);
    if (some_agree ? !leads_before || !leads_after : !leads_before && !leads_after) continue;
    if (const size_t points = score(candidate); points > best_score) {
      best = candidate;
      best_score = points;
    }
  }
  return best;
}

// A folder of programs that was moved under another name still has every one of its files.
bool is_one_renamed_folder(const Both<RunArchives>& archives) {
  Both<std::set<std::string_view>> folders;
  Both<std::set<std::string_view>> files;
  for (const Side side : both_sides) {
    for (const RunArchive& archive : archives[side]) {
      folders[side].insert(std::string_view(archive.path).substr(0, folder_length(archive.path)));
      if (archive.has_shaders) files[side].insert(file_name_of(archive.path));
    }
  }
  return folders.before.size() == 1 && folders.after.size() == 1 && files.before == files.after;
}

// Respells the run with the shorter leading folders as the other does.
void unify_spelling(Both<RunArchives>& archives, bool are_logs) {
  auto [from, to] = leading_folders(archives, are_logs);
  const bool keep_before =
      all_start_with(archives.after, to) && (from.size() >= to.size() || !all_start_with(archives.before, from));
  if (keep_before) std::swap(from, to);
  for (RunArchive& archive : keep_before ? archives.after : archives.before) archive.path.replace(0, from.size(), to);
}

bool is_tail_of(std::string_view tail, std::string_view path) {
  return path.ends_with(tail) && (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '/');
}

// Each folder that is given to `run` is a root of its own, so `fossils/*` leaves x.foz and y.foz where `fossils` has
// a/x.foz and b/y.foz. No one change of leading folders makes those agree. An archive that is still alone goes with
// the only other such one whose path, as its run has it, ends in this one's or is the end of it.
void pair_by_tails(Both<RunArchives>& archives, const Both<RunArchives>& as_given) {
  std::map<std::string_view, Both<std::vector<size_t>>> alone;  // by file name
  for (const Side side : both_sides) {
    std::unordered_set<std::string_view> others;
    for (const RunArchive& other : side == Side::Before ? archives.after : archives.before) others.insert(other.path);
    for (size_t i = 0; i < archives[side].size(); ++i) {
      if (!others.contains(archives[side][i].path)) alone[file_name_of(as_given[side][i].path)][side].push_back(i);
    }
  }
  for (const auto& [file_name, namesakes] : alone) {
    std::vector<Both<size_t>> pairs;
    Both<std::map<size_t, int>> partners;
    for (const size_t before : namesakes.before) {
      for (const size_t after : namesakes.after) {
        const std::string& one = as_given.before[before].path;
        const std::string& other = as_given.after[after].path;
        if (!is_tail_of(one, other) && !is_tail_of(other, one)) continue;
        pairs.push_back({before, after});
        ++partners.before[before];
        ++partners.after[after];
      }
    }
    for (const auto [before, after] : pairs) {
      if (partners.before[before] > 1 || partners.after[after] > 1) continue;
      if (as_given.before[before].path.size() > as_given.after[after].path.size()) {
        archives.after[after].path = archives.before[before].path;
      } else {
        archives.before[before].path = archives.after[after].path;
      }
    }
  }
}

// Takes extensions and capture hashes off the names, one at a time, while that leaves them distinct.
void drop_extensions(std::vector<std::string>& names) {
  const auto shortened = [](std::string_view name) {
    const size_t dot = name.rfind('.');
    return dot == std::string_view::npos || dot <= folder_length(name) ? name : name.substr(0, dot);
  };
  for (bool changed = true; changed;) {
    changed = false;
    std::unordered_map<std::string, size_t> takers;
    for (const std::string& name : names) ++takers[std::string(shortened(name))];
    for (std::string& name : names) {
      const std::string shorter(shortened(name));
      if (shorter == name || takers[shorter] > 1) continue;
      name = shorter;
      changed = true;
    }
  }
}

std::string common_folder(const std::vector<std::string>& paths) {
  std::string_view common = paths.empty() ? std::string_view() : paths.front();
  for (const std::string& path : paths) {
    common = common.substr(0, std::ranges::mismatch(common, path).in1 - common.begin());
  }
  return std::string(common.substr(0, folder_length(common)));
}

struct NamedArchive {
  std::string app;
  std::string file;
  bool has_shaders = false;
  Both<std::vector<uint32_t>> indices;
};

// Names come out as report-fossil.py's, which knows only the archives that have shaders.
void name_apps(std::map<std::string, NamedArchive>& by_path, bool are_logs) {
  std::vector<std::string> names;
  for (auto& [path, archive] : by_path) {
    if (are_logs) archive.file = file_name_of(path);
    archive.app = !are_logs ? path : folder_length(path) == 0 ? "." : path.substr(0, folder_length(path) - 1);
    if (archive.has_shaders) names.push_back(archive.app);
  }
  if (!are_logs) drop_extensions(names);
  const std::string common = common_folder(names);
  auto name = names.begin();
  for (auto& [path, archive] : by_path) {
    if (archive.has_shaders) {
      archive.app = *name++;
    } else if (archive.app.ends_with(".foz")) {
      archive.app.resize(archive.app.rfind('.'));
    }
    if (archive.app.starts_with(common)) archive.app.erase(0, common.size());
  }
}

bool names_app(std::string_view wanted, std::string_view app) {
  while (wanted.ends_with('/')) wanted.remove_suffix(1);
  return app.starts_with(wanted) && (app.size() == wanted.size() || app[wanted.size()] == '/');
}

std::vector<bool> selected_apps(const Comparison& comparison) {
  std::vector<std::string> names;
  names.reserve(comparison.apps.size());
  for (const App& app : comparison.apps) names.push_back(app.name);
  std::vector<bool> selected(names.size(), comparison.selection.apps.empty());
  for (const std::string& wanted : comparison.selection.apps) {
    bool found = false;
    for (size_t i = 0; i < names.size(); ++i) {
      if (names_app(wanted, names[i])) selected[i] = found = true;
    }
    if (found) continue;
    const auto longer = std::ranges::find(names, file_name_of(wanted), file_name_of);
    throw Error("neither run has the application '{}'{}", wanted,
                longer != names.end() ? fmt::format("; did you mean '{}'?", *longer) : suggestion(wanted, names));
  }
  return selected;
}

}  // namespace

ArchivePlaces match_archives(Comparison& comparison) {
  const bool are_logs =
      std::ranges::all_of(both_sides, [&](Side side) { return holds_programs(comparison.runs[side]->info); });
  Both<RunArchives> archives{archives_of(*comparison.runs.before), archives_of(*comparison.runs.after)};
  if (are_logs) {
    const bool has_replay = std::ranges::any_of(
        both_sides, [&](Side side) { return comparison.runs[side]->info.origin == RunOrigin::Replay; });
    unify_spelling(archives, !has_replay || !is_one_renamed_folder(archives));
  } else {
    const Both<RunArchives> as_given = archives;
    unify_spelling(archives, are_logs);
    pair_by_tails(archives, as_given);
  }

  std::map<std::string, NamedArchive> by_path;
  for (const Side side : both_sides) {
    for (uint32_t i = 0; i < archives[side].size(); ++i) {
      NamedArchive& archive = by_path[archives[side][i].path];
      archive.indices[side].push_back(i);
      archive.has_shaders |= archives[side][i].has_shaders;
    }
  }
  name_apps(by_path, are_logs);
  std::vector<const NamedArchive*> ordered;
  ordered.reserve(by_path.size());
  for (const auto& entry : by_path) ordered.push_back(&entry.second);
  std::ranges::stable_sort(ordered, {}, &NamedArchive::app);

  const auto first_of = [](const std::vector<uint32_t>& indices) {
    return indices.empty() ? absent_row : indices.front();
  };
  for (const NamedArchive* archive : ordered) {
    if (comparison.apps.empty() || comparison.apps.back().name != archive->app)
      comparison.apps.push_back({archive->app});
    comparison.archives.push_back({{first_of(archive->indices.before), first_of(archive->indices.after)},
                                   static_cast<uint32_t>(comparison.apps.size() - 1),
                                   archive->file});
  }

  const std::vector<bool> selected = selected_apps(comparison);
  ArchivePlaces places;
  for (const Side side : both_sides) {
    places[side].resize(archives[side].size(), absent_row);
    for (uint32_t place = 0; place < ordered.size(); ++place) {
      if (!selected[comparison.archives[place].app]) continue;
      for (const uint32_t index : ordered[place]->indices[side]) places[side][index] = place;
    }
  }
  return places;
}

}  // namespace fossilstat::comparing
