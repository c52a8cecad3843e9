#pragma once

#include "ci/config/config.h"
#include "ci/patches/watch.h"
#include "cli/command.h"
#include "core/run_info.h"
#include "replay/replay.h"

namespace fossilstat::cli {

// Each reader starts from `defaults` and lays what the user typed over it. Paths come back absolute.

// --compiler, --gpu, --icd, --preload, --env, --disable and --worker. Of several GPUs, the first is read.
std::vector<Option> compiler_options();
CompilerSettings read_compiler_settings(const Arguments& arguments, CompilerSettings defaults = {});

// -j, --timeout and --memory-limit.
std::vector<Option> limit_options();
ReplayLimits read_limits(const Arguments& arguments, ReplayLimits defaults = {});
ReplayLimits default_limits(const ci::Config& config);

// --apps, --pipeline and --max-failures.
std::vector<Option> narrowing_options();
Selector read_selector(const Arguments& arguments);
ci::FailureLimit read_failure_limit(const Arguments& arguments);

// Those of --gpu, in lower case and each once.
std::vector<std::string> read_gpus(const Arguments& arguments);

// The first operand. Throws Error when it is one of the files, and so the name was left out.
std::string read_new_run_name(const Arguments& arguments);

// The paths that were typed, or else the configuration's. Throws Error when there are none.
std::vector<Path> read_corpus(const std::vector<std::string>& typed, const ci::Config& config);

// --commit, --branch, --label and --date.
std::vector<Option> tag_options();
RunTags read_tags(const Arguments& arguments, RunTags defaults = {});

}  // namespace fossilstat::cli
