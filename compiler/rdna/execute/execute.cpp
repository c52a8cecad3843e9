#include "compiler/rdna/execute/execute.h"

#include <utility>

#include "compiler/rdna/execute/coverage.h"
#include "compiler/rdna/execute/differences.h"
#include "compiler/rdna/execute/interface.h"
#include "compiler/rdna/execute/provenance.h"
#include "compiler/rdna/execute/wishes.h"

namespace fossilstat::rdna {
namespace {

using emulator::Fault;
using emulator::Wave;

constexpr unsigned most_seeds = 64, small_change = 16;
constexpr uint64_t most_steps = 400'000;  // of a workgroup's waves together

class Trial {
 public:
  Trial(Shader& before, Shader& after)
      : before_(before),
        after_(after),
        coverage_(before, after),
        same_interface_(have_same_interface(before.binary, after.binary)) {
    const bool has_prolog = same_interface_ && before.binary.attributes_in_registers && before.binary.arguments.empty();
    for (unsigned i = 0; has_prolog && i < before.binary.vgpr_count; ++i)
      loading_[i] = before.uses.at_start[isa::vgpr(i).code] != Use::None;
  }

  CodeVerdict run() {
    // Most shaders end within a few times their length. A seed that makes a loop long is not worth waiting for.
    const uint64_t length = before_.program.steps().size(), usual_limit = 1000 + 8 * length;
    for (unsigned seed = 0; seed < most_seeds && !is_settled_ && wants_more(seed); ++seed) {
      const uint64_t limit = judged_seeds_ < 4 ? usual_limit : std::min(usual_limit, length + 2 * longest_);
      try_seed(seed, limit);
      if (seed % 2 == 0 && !wishes_.empty() && !is_settled_ && wants_more(seed))
        try_seed(seed, limit, Inputs::Wishes(wishes_));
    }
    for (unsigned seed = 0; seed < 2 && !is_settled_ && judged_seeds_ == 0 && was_cut_short_; ++seed)
      try_seed(8 * seed, most_steps);
    if (!is_settled_ && judged_seeds_ != 0 && coverage_.changed != 0 && coverage_.ran == 0)
      verdict_ = {Finding::NoVerdict, "its changed code was not reached"};
    verdict_.changed_instructions = coverage_.changed;
    verdict_.changed_that_ran = verdict_.finding == Finding::NoVerdict ? 0 : coverage_.ran;
    return verdict_;
  }

 private:
  // The budget follows the time that a compiler takes. It is larger while changed code is still being reached.
  bool wants_more(unsigned seed) const {
    const uint64_t budget = 4000 + 2 * before_.program.steps().size();
    const bool is_searching = coverage_.ran < coverage_.changed && seed < last_news_ + 8;
    return work_ < budget * (judged_seeds_ < 3 ? 12 : is_searching ? 2 : 1);
  }

  void settle(Finding finding, std::string reason, std::string detail) {
    verdict_ = {finding, std::move(reason), std::move(detail)};
    is_settled_ = true;
  }

  // The seed says nothing. That is the reason if no other does.
  void pass_over(std::string reason, std::string detail = {}) {
    if (judged_seeds_ == 0) verdict_ = {Finding::NoVerdict, std::move(reason), std::move(detail)};
  }

  // A wrong result is no fault of the compiler's if the inputs have moved.
  void accuse(Finding finding, std::string reason, std::string detail, const Run& old, const Run& now,
              std::span<const Difference> differences = {}) {
    const std::string change = same_interface_ ? "" : interface_change(old, now, differences);
    change.empty() ? settle(finding, std::move(reason), std::move(detail))
                   : settle(Finding::NoVerdict, "outputs differ, but " + change, std::move(detail));
  }

  void try_seed(unsigned seed, uint64_t limit, const Inputs::Wishes& granted = {}) {
    Inputs inputs(seed, granted);
    // Once the two are known to round differently, taking contraction out of both saves most of the explaining.
    const Occasion occasion = {inputs,
                               before_.has_barrier || after_.has_barrier,
                               before_.has_shared_memory || after_.has_shared_memory,
                               same_interface_,
                               before_.uses.left_for_epilog | after_.uses.left_for_epilog,
                               loading_,
                               verdict_.finding == Finding::Close};
    waves_ = (crew_of(before_.binary, occasion).count + before_.binary.wave_size - 1) / before_.binary.wave_size;
    const Run old(before_, occasion, std::min(limit, most_steps / waves_), {},
                  [&](const Wave& wave, const isa::Instruction& in) { note_wish(wave, in, inputs); });
    wishes_ = std::move(inputs.wishes);
    work_ += old.work();
    // Some drivers' prologs wait by themselves.
    if (old.fault && old.fault->kind == Fault::Kind::Hazard && std::exchange(loading_, {}).any())
      return try_seed(seed, limit, granted);
    if (old.fault) {
      was_cut_short_ |= old.fault->kind == Fault::Kind::Endless;
      return pass_over(old.fault->kind == Fault::Kind::Endless   ? "it reached the step limit"
                       : old.fault->kind == Fault::Kind::Lacking ? "the emulator lacks something that it uses"
                                                                 : "the old code faults",
                       old.fault->what());
    }
    // Unrolling and the like change the count of steps, but not this much.
    const uint64_t new_limit = 2000 + 8 * (old.steps() / waves_ + after_.program.steps().size());
    const Run now(after_, occasion, new_limit);
    const std::string doubt = old.lapse(&Wave::strayed);
    if (now.fault) return judge_fault(*now.fault, doubt, old, now, seed);
    if (const std::string race = now.lapse(&Wave::raced);
        !race.empty() && doubt.empty() && old.lapse(&Wave::raced).empty())
      return accuse(Finding::Unsafe, "it reads another invocation's store with no wait and barrier",
                    fmt::format("seed {}, {}", seed, race), old, now);

    if (const std::string astray = now.lapse(&Wave::strayed); !astray.empty() && doubt.empty()) {
      coverage_.add(now);
      return accuse(Finding::Unsafe, "an undefined value chooses what runs or where it stores",
                    fmt::format("seed {}, {}", seed, astray), old, now);
    }

    std::vector<Difference> differences = find_differences(old, now);
    if (!differences.empty() && may_be_overfull(before_.binary, occasion)) return;
    const bool is_exact = differences.empty();
    if (!is_exact) drop_leftovers(differences, old, now, occasion);
    if (!differences.empty()) drop_explained(differences, before_, after_, occasion, new_limit);
    if (!differences.empty() && !doubt.empty())
      return pass_over("the old code goes astray on the generated inputs", doubt);
    if (differences.empty() && !old.has_defined_output()) return pass_over("no store or export ran");
    // A seed that misses a part of a small change tells little, so most of its work is not held against the budget.
    const uint32_t earlier = coverage_.ran, reached = coverage_.add(now);
    if (coverage_.ran > earlier) last_news_ = seed;
    if (reached < coverage_.changed && coverage_.changed <= small_change) work_ -= old.work() * 3 / 4;
    if (!differences.empty()) return judge_differences(differences, old, now, seed);
    verdict_ = {is_exact && verdict_.finding != Finding::Close ? Finding::Same : Finding::Close};
    ++judged_seeds_;
    longest_ = std::max(longest_, old.steps() / waves_);
  }

  void judge_fault(const Fault& fault, const std::string& doubt, const Run& old, const Run& now, unsigned seed) {
    const std::string detail = fmt::format("seed {}, {}", seed, fault.what());
    if (fault.kind == Fault::Kind::Lacking)
      return settle(Finding::NoVerdict, "the emulator lacks something that it uses", detail);
    if (fault.kind != Fault::Kind::Hazard && !doubt.empty())
      return pass_over("the old code goes astray on the generated inputs", doubt);
    coverage_.add(now);
    if (fault.kind == Fault::Kind::Hazard) return settle(Finding::Unsafe, "it uses a register before its wait", detail);
    const bool is_endless = fault.kind == Fault::Kind::Endless;
    accuse(is_endless ? Finding::Differs : Finding::Unsafe,
           is_endless ? "it does not end" : "it breaks a rule of the hardware", detail, old, now);
  }

  void judge_differences(std::span<const Difference> differences, const Run& old, const Run& now, unsigned seed) {
    const std::string detail = describe(differences, old, now, seed);
    if (std::ranges::any_of(differences, &Difference::is_undefined))
      return accuse(Finding::Unsafe, "an undefined value reaches an output", detail, old, now, differences);
    accuse(Finding::Differs, "an output differs", detail, old, now, differences);
  }

  Shader &before_, &after_;
  Coverage coverage_;
  bool same_interface_;
  std::bitset<256> loading_;
  Inputs::Wishes wishes_;  // of the last seed
  CodeVerdict verdict_;
  bool is_settled_ = false, was_cut_short_ = false;
  unsigned judged_seeds_ = 0, last_news_ = 0;
  uint64_t work_ = 0, longest_ = 0, waves_ = 1;
};

}  // namespace

CodeVerdict compare_binaries(const Binary& before, const Binary& after) {
  std::optional<Shader> old, now;
  try {
    old.emplace(before);
    now.emplace(after);
  } catch (const Error& error) {
    const bool names_a_place = std::string_view(error.what()).find("byte 0x") != std::string_view::npos;
    if (!names_a_place) return {Finding::NoVerdict, error.what()};
    // Our other rules may be stricter than the hardware, but no compiler breaks this one on purpose.
    if (old && std::string_view(error.what()).ends_with("too many scalar sources"))
      return {Finding::Unsafe, "it breaks a rule of the hardware", error.what()};
    return {Finding::NoVerdict, "it has an unknown instruction",
            fmt::format("{}: {}", old ? "after" : "before", error.what())};
  }
  return Trial(*old, *now).run();
}

}  // namespace fossilstat::rdna
