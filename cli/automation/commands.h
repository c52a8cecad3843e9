#pragma once

#include <string>
#include <vector>

#include "ci/config/config.h"
#include "ci/gate/policy.h"
#include "ci/patches/measure.h"
#include "ci/timing/timing.h"
#include "cli/command.h"
#include "replay/execute/executor.h"

namespace fossilstat::cli {

// The corpus, the compiler, the limits and the database.
std::vector<Option> workload_options();
ci::Workload read_workload(const Arguments& arguments, const ci::Config& config, const std::string& label);
// The same, for commands whose compiler always comes from a build.
ci::Workload read_revision_workload(const Arguments& arguments, const ci::Config& config, const std::string& label);

// --format and --title, for the blocks that go into commit messages.
std::vector<Option> block_options();
struct BlockStyle {
  bool shader_db = false;
  std::vector<std::string> titles;

  std::string render(const std::vector<Comparison>& comparisons) const;
};
BlockStyle read_block_style(const Arguments& arguments, const ci::Workload& workload);

// --policy, and the policy that it or the configuration names, or else the default one.
std::vector<Option> policy_options();
ci::Policy read_policy_option(const Arguments& arguments, const ci::Config& config);
// Prints the warnings of `timing`, and says so if it is over the policy's limit.
bool breaks_time_limit(const ci::Timing& timing, const ci::Policy& policy);

// With these, a compiler that has left the cache is built again.
ExecutionOptions execution_options(const ReplayLimits& limits);
// For --execute. Prints the result for each of the workload's GPUs, and returns the exit status that `execute` would.
int execute_for_each_gpu(const std::vector<Comparison>& comparisons, const ci::Workload& workload);

}  // namespace fossilstat::cli
