#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/builtin/abi/program_input.h"
#include "core/outcome.h"

namespace fossilstat::builtin {

struct CompileOptions {
  std::vector<std::string> disabled_passes;
  bool validate = false;  // check the IR after every pass
  bool keep_assembly = false;
  bool keep_passes = false;  // the SPIR-V, and a listing after each pass
  // Smaller register files than the hardware's, to force spills. 0 for no limit.
  uint16_t sgpr_limit = 0;
  uint16_t vgpr_limit = 0;

  std::vector<std::string> dump_after;  // names of passes, or "all"
  std::function<void(Stage stage, std::string_view pass, std::string_view text)> on_dump;
  std::function<void(std::string_view pass, uint64_t cpu_ns)> on_time;
};

struct CompiledShader {
  ShaderInfo info;
  std::vector<uint32_t> code;  // without padding
  // What a launch must provide. An emulator treats anything beyond as a fault.
  uint32_t vgpr_count = 0;
  uint32_t scratch_bytes_per_lane = 0;  // arrays and spills
  ShaderStats stats;
  size_t patch_layout = 0;  // a hash of what its pipeline keeps in the patch ring
};

// Throws Error for an unknown pass, or one that cannot be disabled.
void check_options(const CompileOptions& options);

// One shader for each of input.stages, in their order, but a control or a geometry shader takes in the stage before it.
// Throws Unsupported for what the compiler lacks, CompileError
// for malformed SPIR-V or a fault in itself, and Error for an unknown pass in `options`.
std::vector<CompiledShader> compile_program(const ProgramInput& input, const CompileOptions& options = {});

}  // namespace fossilstat::builtin
