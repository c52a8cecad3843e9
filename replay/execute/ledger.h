#pragma once

#include <chrono>

#include "db/results/evidence_rows.h"
#include "replay/execute/executor.h"

namespace fossilstat::executing {

// Hands each shader's verdict to the caller, and sees to it that no question is asked twice. A shader goes by its place
// in the caller's list.
class Ledger {
 public:
  Ledger(Store& store, const RunTable& before, const RunTable& after, std::span<const RowsToExecute> shaders,
         bool writes, const VerdictSink& sink);

  // Settles the shader if an earlier command did.
  bool recall(size_t shader);
  // Without a verdict, for a cause that another try would meet again, or one that may pass.
  void give_up(size_t shader, std::string reason);
  void give_up_for_now(size_t shader, std::string reason);

  // The shader has this pair of binaries. Returns the pair's name if it is new, and so must be compared.
  std::optional<Digest> enter(size_t shader, std::string_view code_pair);
  void take_answer(const Digest& pair, const Outcome& answer);

  size_t settled() const { return settled_; }
  size_t alarms() const { return alarms_; }
  void save_now_and_then();
  // A store that cannot be written costs a warning, and not the verdicts.
  void save(bool is_finished);

 private:
  Digest key_of(size_t shader) const;
  void settle(size_t shader, const CodeVerdict& verdict);
  void settle_for_good(size_t shader, const Digest& pair, const CodeVerdict& verdict);

  const RunTable& before_;
  const RunTable& after_;
  std::span<const RowsToExecute> shaders_;
  const VerdictSink& sink_;
  std::string program_;
  VerdictMemory memory_;
  std::unordered_map<Digest, std::vector<size_t>, DigestHash> waiting_;  // for a pair's answer
  std::unordered_map<Digest, CodeVerdict, DigestHash> troubles_;         // pairs that crashed or hung a worker
  size_t settled_ = 0;
  size_t alarms_ = 0;
  bool can_save_ = true;
  std::chrono::steady_clock::time_point saved_at_ = std::chrono::steady_clock::now();
};

}  // namespace fossilstat::executing
