#include "cli/corpus/programs.h"

#include <nlohmann/json.hpp>

#include <map>

#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/shader_test/program_file.h"
#include "replay/triage/pipeline_name.h"

namespace fossilstat::cli {
namespace {

struct ListedProgram {
  std::string language;  // with its version
  std::vector<std::string> stages;
  std::vector<std::string> extensions;
  uint64_t source_bytes = 0;
  std::string damage;

  explicit ListedProgram(const Path& path) {
    try {
      const GlProgram program = read_shader_test(path);
      language = name_of(program.language);
      if (program.language_version != 0) language += ' ' + gl_version_text(program.language_version);
      extensions = program.extensions;
      for (const GlShader& shader : program.shaders) {
        stages.emplace_back(name_of(shader.stage));
        source_bytes += shader.source.size();
      }
    } catch (const Damaged& error) {
      damage = error.what();
    }
  }

  std::string text() const {
    if (!damage.empty()) return "damaged: " + damage;
    return fmt::format("{}, {}, {} bytes of source{}", language, join(stages, " + "), source_bytes,
                       extensions.empty() ? "" : ", needs " + join(extensions, " and "));
  }
};

}  // namespace

std::string programs_as_text(std::span<const ArchiveLocation> programs, bool each_program) {
  std::map<Path, std::vector<Path>> folders;
  for (const ArchiveLocation& program : programs) folders[program.path.parent_path()].push_back(program.path);
  std::vector<std::string> paragraphs;
  for (const auto& [folder, files] : folders) {
    std::map<std::string, uint64_t> languages;
    std::string lines;
    for (const Path& file : files) {
      const ListedProgram program(file);
      if (program.damage.empty()) ++languages[program.language];
      if (each_program || !program.damage.empty())
        lines += printable(fmt::format("  {}  {}", file.filename().native(), program.text())) + '\n';
    }
    std::string& text = paragraphs.emplace_back(fmt::format(
        "{}: {}\n", printable(folder.empty() ? "." : folder.native()), counted(files.size(), "GL program")));
    for (const auto& [language, count] : languages) text += fmt::format("  {} in {}\n", count, language);
    text += (each_program ? "\n" : "") + lines;
  }
  return join(paragraphs, "\n");
}

nlohmann::ordered_json programs_as_json(std::span<const ArchiveLocation> programs) {
  nlohmann::ordered_json json = nlohmann::ordered_json::array();
  for (const ArchiveLocation& location : programs) {
    const ListedProgram program(location.path);
    json.push_back({{"name", location.name},
                    {"path", location.path.native()},
                    {"language", program.language},
                    {"stages", program.stages},
                    {"extensions", program.extensions},
                    {"source_bytes", program.source_bytes},
                    {"status", program.damage.empty() ? "readable" : name_of(Status::Damaged)},
                    {"reason", program.damage}});
  }
  return json;
}

void extract_program(std::span<const ArchiveLocation> programs, std::string_view typed, const Path& output) {
  std::vector<PipelineKey> keys;
  keys.reserve(programs.size());
  for (const ArchiveLocation& program : programs) keys.push_back({program.name});
  const ArchiveLocation& named = programs[find_pipeline(keys, typed, "the corpus")];
  const Path& path = named.path;
  try {
    write_file(output, ProgramFile(path).bundle(0));
  } catch (const Damaged& damage) {
    throw Error("{} is damaged: {}", path.native(), damage.what());
  }
  print_note(printable(fmt::format("Wrote the program {} to {}", named.name, output.native())));
}

}  // namespace fossilstat::cli
