#pragma once

#include "compiler/builtin/abi/program_input.h"
#include "compiler/builtin/backend/backend.h"
#include "compiler/builtin/ir/ir.h"
#include "compiler/builtin/lower/records.h"

namespace fossilstat::builtin {

// One stage on its way through the passes. Each pass sees every stage before the next pass starts, and the last
// stage first, so that a stage knows what the next one reads.
struct Unit {
  enum class Form : uint8_t { Variables, Ssa, Machine, Binary };

  const ProgramInput& program;
  const StageInput& input;
  uint16_t sgpr_limit = 0, vgpr_limit = 0;  // for mir::Usage
  Unit* previous = nullptr;                 // the program's stages on either side
  Unit* next = nullptr;
  bool has_parameters = false;
  lower::ByRate<lower::Slots> reads;  // of what the stage before it leaves in LDS or in the patch ring
  bool is_absorbed = false;           // by the next stage, so that no more passes see it

  Form form = Form::Variables;
  ir::Shader shader;
  mir::Program machine;
  backend::Binary binary;
};

}  // namespace fossilstat::builtin
