#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalogue/catalogue.h"
#include "core/run_table.h"
#include "report/number.h"

namespace fossilstat {

using SharedRun = std::shared_ptr<const RunTable>;

enum class Side : uint8_t { Before, After };

// A T for each run.
template <class T>
struct Both {
  T before{};
  T after{};

  T& operator[](Side side) { return side == Side::Before ? before : after; }
  const T& operator[](Side side) const { return side == Side::Before ? before : after; }
};

inline constexpr std::array both_sides = {Side::Before, Side::After};
inline constexpr uint32_t absent_row = UINT32_MAX;

// What to compare. An empty list means all.
struct Selection {
  std::vector<std::string> apps;        // names as reports print them, or folders of them
  std::vector<std::string> statistics;  // by any of their names
  std::vector<std::string> stages;      // in any spelling
  bool unique = false;                  // count a shader once however many pipelines repeat it
};

// A shader of one run or of both.
struct Shader {
  uint64_t hash = 0;     // of its pipeline
  Both<uint32_t> row;    // in RunTable::shaders, or absent_row
  uint32_t archive = 0;  // in Comparison::archives
  uint32_t stage = 0;    // in Comparison::stages
  uint32_t ordinal = 0;  // from 0, among the pipeline's shaders of that stage
  bool affected = false;
  bool code_only = false;  // its code changed and no compared statistic did
};

// Nothing for a missing value, text, or a float that is not finite.
std::optional<Number> number_at(const Column& column, uint32_t row);
// Any value as reports print it; empty when it is missing.
std::string text_at(const Column& column, uint32_t row);

// A statistic that both runs have. Sums are over the shaders that have it in both.
struct Compared {
  StatisticInfo info;
  Both<const Column*> column;
  Change total;
  Change affected;  // over shaders in which anything changed
  uint64_t helped = 0;
  uint64_t hurt = 0;
  Number helped_delta;  // after - before, over the helped shaders
  Number hurt_delta;
  uint64_t one_sided = 0;  // shaders that have a number for it in one run only

  bool is_better(const Change& change) const {
    return info.direction == Direction::More ? change.after > change.before : change.after < change.before;
  }
  bool is_worse(const Change& change) const { return change.changed() && !is_better(change); }
  bool any_change() const { return helped + hurt > 0; }
  bool is_called(std::string_view name) const { return info.is_called(name) || name == column.before->name(); }

  std::optional<Number> value(const Shader& shader, Side side) const;
  std::optional<Change> change(const Shader& shader) const;  // when both runs have a value
};

struct ComparedArchive {
  Both<uint32_t> index;  // in RunTable::archives, or absent_row
  uint32_t app = 0;      // in Comparison::apps
  std::string file;      // a log's program, without its folder; empty for an archive
};

struct App {
  std::string name;      // "apps/blender"
  uint64_t shaders = 0;  // compared; may be 0
  uint64_t affected = 0;
  std::vector<Change> totals;  // by Comparison::statistics
};

enum class Fate : uint8_t {
  Lost,              // compiled before; now missing or damaged
  Gained,            // compiled now and not before
  NewlyCrashing,     // crashes, fails or times out now, and was not known to before
  NewlyUnsupported,  // compiled before
};

inline constexpr std::array all_fates = {Fate::NewlyCrashing, Fate::NewlyUnsupported, Fate::Lost, Fate::Gained};
std::string_view name_of(Fate fate);  // "lost", "gained", "newly crashing", "newly unsupported"

struct PipelineChange {
  Fate fate = Fate::Lost;
  uint32_t archive = 0;  // in Comparison::archives
  uint64_t hash = 0;
  Both<std::optional<Status>> status;  // nothing where the run lacks it
  std::string reason;                  // of the run in which it did not compile, if that says
};

// Two runs compared. Every list is ordered by application, pipeline hash and stage, whatever the order of the runs.
struct Comparison {
  Both<SharedRun> runs;
  Both<std::string> family;  // as the run says or its statistics tell; may be empty
  Both<std::string> driver;  // see Catalogue::driver_of
  Selection selection;

  std::vector<Compared> statistics;  // those summed and selected, in the order of reports
  std::vector<App> apps;             // by name
  std::vector<ComparedArchive> archives;
  std::vector<std::string> stages;  // canonical

  std::vector<Shader> shaders;  // in both runs
  Both<std::vector<Shader>> only_in;
  uint64_t affected = 0;
  uint64_t code_only = 0;

  std::vector<PipelineChange> pipelines;
  std::array<uint64_t, all_statuses.size()> never_compiled{};  // other pipelines that neither run compiled
  std::vector<std::string> warnings;                           // the runs differ in GPU, driver family, corpus ...

  // Every statistic that both runs have, summed or not and selected or not. Their sums are not filled in.
  std::vector<Compared> paired;
  Both<std::vector<std::string>> unpaired;        // names of the statistics that the other run lacks
  Both<std::shared_ptr<const Column>> subgroups;  // the subgroup size as a column, where it is a statistic

  std::optional<size_t> find_statistic(std::string_view name) const;
  // Throws Error, with a suggestion.
  const Compared& statistic(std::string_view name) const;
  const Compared* find_paired(std::string_view key) const;  // or null
  uint64_t count(Fate fate) const;
  // Of only_in[side], those whose pipeline compiled in both runs.
  std::vector<const Shader*> stray_shaders(Side side) const;

  const App& app_of(const Shader& shader) const { return apps[archives[shader.archive].app]; }
  std::string name(const Shader& shader) const;            // "apps/blender/04abc4daaa217f04/fs", with "#2" for a repeat
  std::string name(const PipelineChange& pipeline) const;  // "apps/blender/04abc4daaa217f04"
  // The archive as that run spells it, which with the hash makes a PipelineKey. The run must have it.
  const std::string& archive_path(uint32_t archive, Side side) const;
};

// Throws Error, saying why, when the selection names what neither run has or the runs have no shader in common.
// Runs whose common pipelines all stopped or started compiling do compare, with no shaders.
Comparison compare(SharedRun before, SharedRun after, const Catalogue& catalogue, const Selection& selection = {});

}  // namespace fossilstat
