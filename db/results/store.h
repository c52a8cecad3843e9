#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/digest.h"
#include "core/file.h"
#include "core/run_info.h"
#include "core/run_table.h"

namespace fossilstat {

class Database;

inline constexpr std::string_view default_database = "fossilstat.db";

// " --db FILE" for a command that we print, which could else meet another store's run of the same name. Nothing for the
// default, or for no file.
std::string database_flag(const Path& database);

// A pipeline's name within a run.
struct PipelineKey {
  std::string archive;  // path below the corpus root
  uint64_t hash = 0;

  auto operator<=>(const PipelineKey&) const = default;
  // "apps/game.foz 04abc4daaa217f04". A GL program has no hash, and is its file alone.
  std::string text() const;
};

struct StoredPipeline {
  PipelineKey key;
  PipelineType type = PipelineType::Graphics;
  Outcome outcome;
  Digest input;  // of the capture; zero for imports, and where damage left nothing to digest
};

// A numeric statistic summed over all of a run's shaders.
struct RunTotal {
  std::string statistic;  // as reported
  double total = 0;
  uint64_t shaders = 0;  // that have it
};

// The runs in one SQLite file. Several processes may use a file at once, but a Store belongs to one thread.
// Every failure is an Error that names the file, and an unknown run's name gets a suggestion.
class Store {
 public:
  enum class Access : uint8_t { Read, Write, Create };  // only Create accepts a missing file

  Store(const Path& path, Access access);
  ~Store();

  const Path& path() const;

  // A name stands for its finished run, or else its unfinished one.
  std::vector<RunInfo> runs() const;  // oldest first
  std::optional<RunInfo> find(const std::string& name) const;
  RunInfo get(const std::string& name) const;

  // Refuses an unfinished run. The order of pipelines is unspecified, but for repeats of one key, which keep theirs.
  RunTable load(const std::string& name, bool with_durations = false) const;
  // Quicker than one by one, by as much as the runs have in common.
  std::vector<RunTable> load_together(std::span<const std::string> names, bool with_durations = false) const;
  // Of each run, only the pipelines whose result the other lacks. It costs about what differs.
  std::pair<RunTable, RunTable> load_difference(const std::string& one, const std::string& other) const;
  // Kept with each finished run, so reading them costs nothing. Two runs' totals compare only if the same shaders
  // are in both, which equal shader_set_of tells.
  std::vector<RunTotal> totals(const std::string& name) const;
  std::string shader_set_of(const std::string& name) const;
  // Those that did not compile, with their detail, by key.
  std::vector<StoredPipeline> failures(const std::string& name) const;
  // Those of a finished run that compiled while the compiler printed something, likewise.
  std::vector<StoredPipeline> printing(const std::string& name) const;
  // With the assembly that the run kept, and no durations.
  std::optional<StoredPipeline> pipeline(const std::string& name, const PipelineKey& key) const;
  // One text for each shader of the pipeline, or none when the run did not keep them.
  std::vector<std::string> assembly(const std::string& name, const PipelineKey& key) const;

  // Stores `table` as the finished run table.info.name, whole or not at all.
  void import(const RunTable& table, bool replace);
  // Marks a branch's next run or a forced one as begun, so that if it cannot even start, the last is not taken for it.
  void announce(const RunInfo& run, bool forced);
  void record_verdict(const std::string& name, bool passed_gate, const std::optional<std::string>& accepted = {});
  // Removes the runs and all that only they used, and gives the space back to the file system.
  void remove(std::span<const std::string> names);

  Database& database() const { return *database_; }

 private:
  std::unique_ptr<Database> database_;
};

}  // namespace fossilstat
