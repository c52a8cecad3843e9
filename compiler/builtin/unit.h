#pragma once

#include "compiler/builtin/abi/program_input.h"
#include "compiler/builtin/backend/backend.h"
#include "compiler/builtin/ir/ir.h"

namespace fossilstat::builtin {

// One stage on its way through the passes. Each pass sees every stage before the next pass starts.
struct Unit {
  enum class Form : uint8_t { Variables, Ssa, Machine, Binary };

  const ProgramInput& program;
  const StageInput& input;
  uint16_t sgpr_limit = 0, vgpr_limit = 0;  // for mir::Usage
  Unit* linked_vertex = nullptr;            // of a fragment stage that may be optimised together with it
  bool has_parameters = false;

  Form form = Form::Variables;
  ir::Shader shader;
  mir::Program machine;
  backend::Binary binary;
};

}  // namespace fossilstat::builtin
