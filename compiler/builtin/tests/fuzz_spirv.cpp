// Any words must be refused by the front end, or else pass every validator on their way to machine code. One module is
// tried as each stage, and several that follow one another are the stages of one pipeline.
#include <algorithm>
#include <cstring>
#include <spirv/unified1/spirv.hpp>
#include <string_view>

#include "compiler/builtin/program.h"
#include "compiler/builtin/tests/any_pipeline.h"
#include "core/error.h"
#include "core/spirv.h"

namespace fossilstat::builtin {
namespace {

void try_program(const ProgramInput& program) {
  size_t passes_run = 0;
  try {
    compile_program(program, {.validate = true, .on_time = [&](auto, auto) { ++passes_run; }});
  } catch (const Unsupported&) {
    return;
  } catch (const CompileError& error) {
    const bool is_translated = passes_run >= program.stages.size();
    if (is_translated && std::string_view(error.what()).find("too large") == std::string_view::npos) throw;
  }
}

Stage stage_of_module(std::span<const uint32_t> module) {
  uint32_t model = spv::ExecutionModelVertex;
  const bool is_whole = walk_spirv(module, [&](uint32_t opcode, std::span<const uint32_t> operands) {
    if (opcode == spv::OpEntryPoint && !operands.empty()) model = operands[0];
  });
  if (!is_whole) return Stage::Fragment;
  if (model <= spv::ExecutionModelGeometry) return all_stages[model];
  return model == spv::ExecutionModelTaskEXT   ? Stage::Task
         : model == spv::ExecutionModelMeshEXT ? Stage::Mesh
                                               : Stage::Fragment;
}

void try_words(std::span<const uint32_t> words) {
  std::vector<StageInput> stages;
  for (auto start = words.begin(), end = start; start != words.end(); start = end) {
    end = std::find(start + 1, words.end(), spv::MagicNumber);
    stages.push_back({stage_of_module({start, end}), {start, end}});
  }
  if (stages.size() == 1) {
    for (const Stage stage : all_stages) try_program(any_pipeline(stage, words));
    return;
  }
  ProgramInput program = any_pipeline(Stage::Vertex, words);
  program.stages = std::move(stages);
  // The generator's word means nothing to the compiler, so it chooses the state.
  const uint32_t choices = words.size() > 2 ? words[2] : 0;
  program.patch_vertices = choices % (max_patch_vertices + 1);
  program.link_stages = (choices >> 8 & 1) == 0;
  program.multiview = (choices >> 9 & 1) != 0;
  if ((choices >> 10 & 1) != 0) program.provokes_with_last.reset();
  try_program(program);
}

}  // namespace
}  // namespace fossilstat::builtin

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < sizeof(uint32_t)) return 0;
  std::vector<uint32_t> words(size / sizeof(uint32_t));
  std::memcpy(words.data(), data, words.size() * sizeof(uint32_t));
  fossilstat::builtin::try_words(words);
  return 0;
}
