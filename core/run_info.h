#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/outcome.h"

namespace fossilstat {

// Which compiler to use and how: all that is needed to start it again.
struct CompilerSettings {
  std::string compiler;                            // a name in core/compiler_table.h
  std::string gpu;                                 // a family such as "navi21"; empty for the compiler's default
  std::string icd;                                 // --icd
  std::vector<std::string> preloads;               // --preload
  std::map<std::string, std::string> environment;  // --env; in a run, those that mattered, and no secret
  std::vector<std::string> disabled_passes;        // --disable
  std::string worker;  // another fossilstat program to run the compiler in; empty for this one
};

using Facts = std::map<std::string, std::string>;

// What a compiler says of itself.
struct CompilerInfo {
  std::string family;   // the catalogue's name for it: "builtin", "radv", "anv", "turnip" ...; empty when unknown
  std::string version;  // for people, such as "Mesa 22.3.6"
  std::string device;   // as the driver names it
  std::string gpu;      // lower case, such as "navi21"; empty when unknown
  // Whatever else decides its results, such as a configuration file's path and digest. See core/identity.h.
  Facts facts;
};

struct Shard {
  uint32_t index = 1;  // from 1
  uint32_t count = 1;

  bool operator==(const Shard&) const = default;
};

// Where in a project's history a run belongs. Any of it may be empty.
struct RunTags {
  std::string commit;
  std::string branch;
  std::vector<std::string> labels;
  int64_t date = 0;  // seconds since 1970; 0 means now
};

// A message that the compiler printed for pipelines that it compiled. See core/remarks.h.
struct Remark {
  std::string text;
  uint64_t pipelines = 0;
  std::string archive;  // of the first of them
  uint64_t hash = 0;
};

enum class RunOrigin : uint8_t { Replay, Csv, Log };  // stored

struct RunInfo {
  std::string name;  // of a stored run, or the path of a file read in its place
  RunOrigin origin = RunOrigin::Replay;
  bool finished = false;
  RunTags tags;
  std::optional<bool> passed_gate;      // the gate's verdict; on a branch, only one against the baseline
  std::optional<std::string> accepted;  // why the gate let it pass whatever it found
  bool outdated = false;                // a different run was started under its name, and is unfinished; not stored

  CompilerSettings settings;
  CompilerInfo compiler;  // its facts include the libraries and variables that reached the compiler
  std::string identity;   // digest of `compiler` and the options; equal identities give equal results

  std::vector<std::string> corpus;    // absolute paths as given to `run`
  std::string corpus_digest;          // of every pipeline's name and content, in all shards; empty for imports
  std::vector<std::string> problems;  // damage found in the corpus's files, a line each
  Shard shard;
  bool partial = false;  // only a selection of the corpus was replayed

  uint64_t pipeline_count = 0;                         // planned
  std::array<uint64_t, all_statuses.size()> counts{};  // pipelines so far, by Status
  uint64_t shader_count = 0;
  uint64_t printing_count = 0;  // compiled pipelines for which the compiler printed something; known once finished
  std::vector<Remark> remarks;
  double cpu_seconds = 0;  // what a log says its threads took; for a replay, the sum of the compiler's calls

  std::string database;  // the store that holds it, as this command names that; not stored, and empty for a file

  bool is_whole() const { return finished && !partial && shard.count == 1; }
  uint64_t count(Status status) const { return counts[static_cast<size_t>(status)]; }
  uint64_t faults() const { return count(Status::Failed) + count(Status::Crashed) + count(Status::TimedOut); }
};

}  // namespace fossilstat
