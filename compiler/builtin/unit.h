#pragma once

#include "compiler/builtin/ir/ir.h"
#include "compiler/builtin/mir/mir.h"
#include "compiler/builtin/program.h"

namespace fossilstat::builtin {

// One stage on its way through the passes. Each pass sees every stage before the next pass starts.
struct Unit {
  enum class Form : uint8_t { Variables, Ssa, Machine, Binary };

  const ProgramInput& program;
  const StageInput& input;
  const CompileOptions& options;
  Unit* linked_vertex = nullptr;  // of a fragment stage that may be optimised together with it
  bool has_parameters = false;

  Form form = Form::Variables;
  ir::Shader shader;
  mir::Program machine;
  CompiledShader result;
};

}  // namespace fossilstat::builtin
