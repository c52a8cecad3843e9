#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "core/process.h"

// Compiles GL programs with a Mesa driver, as shader-db's `run` does. compiler/start.h describes the three steps.
namespace fossilstat {

std::vector<Environment> gl_environments(const CompilerSettings& settings, const Environment& environment);

std::string explain_gl_failure(const CompilerSettings& settings, const std::vector<Environment>& tried,
                               const std::vector<std::string>& failures);

// Throws Error when there is no EGL, or it gives another driver or GPU than the one that was asked for.
std::unique_ptr<Compiler> make_gl_compiler(const CompilerSettings& settings);

}  // namespace fossilstat
