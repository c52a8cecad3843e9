#pragma once

#include <functional>

#include "replay/triage/reduce/bundle.h"
#include "replay/triage/reduce/spirv_tools.h"

namespace fossilstat::reducing {

// Whether an archive of one pipeline still shows what is being hunted: a crash, a regression, or anything else.
using Symptom = std::function<bool(const std::string& archive)>;

// Shrinks a pipeline while its symptom remains. This is delta debugging (Zeller and Hildebrandt): each kind of edit is
// tried everywhere at once, then on halves, quarters and so on. spirv-reduce takes small steps, so it gets what is
// left.
class Reduction {
 public:
  // `start` must show the symptom.
  Reduction(Bundle start, Symptom symptom);

  // Goes on until nothing helps. After Interrupted or any other exception, best() still shows the symptom.
  // `on_step` is called for each candidate, with the name of what is being tried.
  void run(std::function<void(std::string_view)> on_step);

  const Bundle& best() const { return best_; }
  size_t tests() const { return tests_; }
  // Whether spirv-val rejects a module as it was captured, so that its candidates go unchecked.
  bool has_invalid_module() const;

 private:
  bool shows_symptom(const Bundle& candidate);
  bool try_module(uint64_t hash, const Words& code);
  void drop_stages();
  void edit(uint64_t hash, const EditKind& kind);
  void optimise(uint64_t hash);

  Bundle best_;
  Symptom symptom_;
  std::function<void(std::string_view)> on_step_;
  std::string_view step_;
  std::map<uint64_t, Validity> rules_;  // by module
  std::map<Digest, bool> verdicts_;
  size_t tests_ = 0;
};

}  // namespace fossilstat::reducing
