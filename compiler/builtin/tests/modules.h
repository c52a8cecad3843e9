#pragma once

#include <string>
#include <vector>

#include "compiler/builtin/program.h"

// Small modules for the tests, from GLSL or from SPIR-V assembly.
namespace fossilstat::builtin::tests {

using Spirv = std::vector<uint32_t>;

Spirv glsl(Stage stage, const std::string& text);
Spirv assemble(const std::string& text);

struct KernelParts {
  std::string capabilities;
  std::string modes;
  std::string decorations;
  std::string globals;
  std::string functions;
};

// A compute shader of 64 invocations. `body` starts inside the block %entry with %x loaded from the invocation's own
// element of a buffer, and ends inside a block in which %y is what to store there. It has the types %void, %bool,
// %uint and %float, the function type %action, and %0 to %9 as %u0 to %u9.
Spirv kernel(const std::string& body, const KernelParts& parts = {});
// The same in GLSL: `body` sets `y` from `x`.
std::string kernel_model(const std::string& body);

// Compiled and validated, in any_pipeline().
CompiledShader compiled(Stage stage, const Spirv& spirv);
// "unsupported: ...", "failed: ..." or "compiled".
std::string verdict(Stage stage, const Spirv& spirv);
// The last stage's IR after a pass.
std::string ir_after(const ProgramInput& program, const std::string& pass, std::vector<std::string> disabled = {});

size_t occurrences(std::string_view text, std::string_view part);

}  // namespace fossilstat::builtin::tests
