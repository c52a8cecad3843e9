#pragma once

#include "ci/gate/gate.h"
#include "replay/execute/executor.h"
#include "report/evidence.h"

// Whether the new code still does what the old did.
namespace fossilstat::ci {

struct ExecutionResult : Execution {
  ExecutionEffort effort;
};

// Whether the shader is in both runs, and its code's hash differs or it is given fewer resources.
// Without hashes, whether a statistic does.
bool has_new_code(const Comparison& comparison, const Shader& shader);

// Executes the selected shaders that have new code, or those of `named`, and stores the result for reports unless the
// options forbid writing. Throws Error for runs whose code cannot be executed at all.
ExecutionResult execute_changes(const Comparison& comparison, const ExecutionOptions& options,
                                std::span<const Shader* const> named = {});

inline constexpr size_t usual_alarm_limit = 20;

// The headline, then at most `limit` alarms with their details, then the reasons.
std::string execution_text(const Execution& execution, size_t limit = usual_alarm_limit);
std::string execution_json(const Execution& result);

// Fails on an alarm that the policy does not accept, and when shaders changed and none has a verdict.
Check check_execution(const Execution& execution, const Policy& policy);

}  // namespace fossilstat::ci
