#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/builtin/abi/abi.h"
#include "core/file.h"

namespace fossilstat::builtin::proof {

// Plain is SPIR-V 1.3 with every variable in memory. Optimised is 1.6, inlined and with phis, as DXC writes it.
enum class Dialect : uint8_t { Plain, Optimised };

// A shader in GLSL. One that needs what lavapipe lacks has `#ifdef MODEL` parts, which only lavapipe runs.
struct Source {
  Stage stage = Stage::Compute;
  std::string text;
  Path folder;  // that #include starts from. What is not there is taken from the proof's own shaders
  Dialect dialect = Dialect::Plain;
  uint32_t lanes = 64;  // the macro LANES. A shader that uses it is run only in waves of that size
};

// The stage follows from the extension, as glslang has it.
Source read_source(const Path& path);
std::string_view extension_of(Stage stage);

// The extensions for sized types, subgroups and the like are on. Throws Error with glslang's messages.
std::vector<uint32_t> compile_glsl(const Source& source, bool as_model = false);
// For a task or a mesh shader, with AS_COMPUTE defined. Only a lavapipe that lacks those stages runs it.
std::vector<uint32_t> compile_as_compute(Source source);
// Whether `as_model` makes a difference.
bool has_model(const Source& source);

// The same shader, with each `do {...} while (...);` written as a `for`. When an invocation leaves a do loop before its
// neighbours, lavapipe 22.3 can give it a vector's value from one round later. It gets the other form right.
Source without_do_loops(Source source);

}  // namespace fossilstat::builtin::proof
