#include "db/fossil/pack/pack.h"

#include <set>

#include "cli/command.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat::cli {
namespace {

int run_pack(const Arguments& arguments) {
  const Path output = corpus_output(arguments);
  // `pack -o *.comp` has taken a shader for the output.
  if (to_lower(output.extension().string()) != ".foz")
    throw Error("{}: an archive's name must end in .foz", output.string());
  const std::vector<Path> paths(arguments.operands().begin(), arguments.operands().end());
  const PackedArchive packed = pack_shaders(paths, {arguments.texts("define"), arguments.texts("include")});
  write_file(output, packed.bytes);

  std::set<PipelineId> distinct;
  for (const auto& [id, label] : packed.pipelines) {
    distinct.insert(id);
    print_result(fmt::format("{:016x}  {:<11}  {}\n", id.hash, name_of(id.type), printable(label)));
  }
  print_note(fmt::format("Wrote {} to {}", counted(distinct.size(), "pipeline"), output.string()));
  return exit_done;
}

}  // namespace

Subcommand pack_command() {
  return {
      .name = "pack",
      .operands = "SHADER...",
      .least_operands = 1,
      .most_operands = any_number,
      .summary = "Make an archive from GLSL or SPIR-V files",
      .description =
          "Files with one base name, such as sky.vert and sky.frag, form a pipeline. A folder stands for "
          "the shaders in and below it. Layouts, vertex inputs and attachments are derived from the "
          "shaders. GLSL is compiled by glslangValidator.",
      .options = {{"output,o", Takes::One, "FILE", "the archive to write"},
                  {"define,D", Takes::Repeated, "NAME[=VALUE]", "define a GLSL macro"},
                  {"include,I", Takes::Repeated, "FOLDER", "search this folder for GLSL includes"}},
      .examples = {"fossilstat pack sky.vert sky.frag blur.comp -o mine.foz", "fossilstat pack shaders/ -o mine.foz"},
      .run = run_pack};
}

}  // namespace fossilstat::cli
