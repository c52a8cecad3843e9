#pragma once

#include <string>

#include "core/process.h"
#include "core/run_info.h"

// A compiler's identity is a digest of what it says of itself and of the facts that are gathered here.
namespace fossilstat {

// In a worker, once its compiler is loaded: adds the options and every loaded library.
void add_build_facts(CompilerInfo& info, const CompilerSettings& settings);

// Likewise, adds the environment variables that can reach the compiler: those given with --env, those with a
// driver's prefix, and those whose name is among any loaded library's strings. Taking all variables would store
// secrets, and no two terminals or CI jobs would ever share a result.
void add_variable_facts(CompilerInfo& info, const CompilerSettings& settings);

bool is_driver_variable(std::string_view name);
Environment variables_of(const CompilerInfo& info);
CompilerInfo without_variables(CompilerInfo info);

std::string identity_of(const CompilerInfo& info);

}  // namespace fossilstat
