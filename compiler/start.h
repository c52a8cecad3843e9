#pragma once

#include <memory>

#include "compiler/compiler.h"
#include "core/process.h"

// Starts a compiler by the API of its row.
namespace fossilstat {

// For the parent: the environments in which to try the workers, in order. Throws Error for settings that cannot work.
std::vector<Environment> worker_environments(const CompilerSettings& settings);

// What to tell the user when the compiler started in none of them. There is a failure for each one tried.
std::string explain_failed_start(const CompilerSettings& settings, const std::vector<Environment>& tried,
                                 const std::vector<std::string>& failures);

// For a worker.
std::unique_ptr<Compiler> make_compiler(const CompilerSettings& settings);

// The name of a variable that is set and that only a driver would read, or nothing.
std::string driver_variable_in_use(const CompilerSettings& settings);

}  // namespace fossilstat
