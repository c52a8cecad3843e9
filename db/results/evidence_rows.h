#pragma once

#include <unordered_map>

#include "core/verdict.h"
#include "db/results/store.h"

// What `execute` and `time` leave in the store.
namespace fossilstat {

enum class EvidenceKind : uint8_t { Execution, CompileTime };  // stored

// Takes the place of earlier evidence of its kind, unless that is whole and this is not. Does nothing when a run has
// been replaced since it was read. Throws Error when the store cannot be written.
void put_evidence(Store& store, const RunInfo& before, const RunInfo& after, EvidenceKind kind, bool is_whole,
                  std::string_view bytes);
std::optional<std::string> get_evidence(const Store& store, const RunInfo& before, const RunInfo& after,
                                        EvidenceKind kind);

std::string pack_verdict(const CodeVerdict& verdict);
// Throws Error for what is not one.
CodeVerdict unpack_verdict(std::string_view bytes);

// Verdicts by their pair of binaries, and for the compilers of two runs, which pair each shader has.
class VerdictMemory {
 public:
  // `program` stands for the build that reaches the verdicts. Unless it `writes`, it forgets all when it ends.
  VerdictMemory(Store& store, const RunInfo& before, const RunInfo& after, std::string program, bool writes);

  std::optional<CodeVerdict> of_pair(const Digest& pair) const;
  std::optional<CodeVerdict> of_shader(const Digest& shader) const;
  void remember(const Digest& shader, const Digest& pair, const CodeVerdict& verdict);

  // Writes what it was told since the last call.
  void save();
  // Also drops the verdicts that no shader has any longer. They outlive a replaced run until then, as the next
  // version of a patch leaves most binaries as they were.
  void finish();

 private:
  Database& database_;
  std::string before_, after_, program_;
  bool writes_;
  bool has_tables_;
  bool has_saved_ = false;
  std::unordered_map<Digest, CodeVerdict, DigestHash> new_pairs_;
  std::vector<std::pair<Digest, Digest>> new_shaders_;
};

// After runs were removed, in the same transaction.
void sweep_evidence(Database& database);
void sweep_verdicts(Database& database);

}  // namespace fossilstat
