#pragma once

#include "core/verdict.h"
#include "replay/launcher.h"

// Two binaries go to a worker of this very program, which runs them side by side. It is the parent's task to ask, and
// the answer comes back as an outcome, so that the pool guards it like a compilation.
namespace fossilstat {

// Whether the run's compiler gives code that the emulator runs.
bool can_be_executed(const RunInfo& run);
// Throws Error, saying that it cannot, otherwise.
void expect_executable(const RunInfo& run);

// How the two binaries' compilers are related, which matters where a driver has not said how to launch one.
enum class Kinship : uint8_t { NotDrivers, OneDriver, TwoDrivers };
Kinship kinship_of(const RunInfo& before, const RunInfo& after);

Launcher launch_judges();
std::string code_pair_message(std::string_view before, std::string_view after, Kinship kinship);
CodeVerdict verdict_in(const Outcome& answer);

// For the worker. Nothing for any other message.
std::optional<Outcome> judge_code_pair(std::string_view message);

inline CodeVerdict no_verdict(std::string reason) { return {.reason = std::move(reason)}; }

}  // namespace fossilstat
