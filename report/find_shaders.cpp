#include <algorithm>

#include "core/catalogue/stage.h"
#include "core/compiler_table.h"
#include "core/error.h"
#include "core/text.h"
#include "db/results/store.h"
#include "report/ranking.h"

namespace fossilstat {
namespace {

// One way to read what the user typed.
struct ShaderPattern {
  std::string_view folder;    // the application; may be empty
  std::string_view pipeline;  // the start of a hash, or a log's program
  std::string_view stage;     // may be empty
  std::optional<uint32_t> ordinal;
};

ShaderPattern pattern_for(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {.pipeline = path};
  return {.folder = path.substr(0, slash), .pipeline = path.substr(slash + 1)};
}

std::vector<ShaderPattern> readings_of(std::string_view name) {
  std::vector<ShaderPattern> patterns;
  // The shader-db format puts a space before the stage.
  for (const size_t cut : {name.rfind('/'), name.find(' ', name.rfind('/') + 1)}) {
    if (cut == std::string_view::npos) continue;
    ShaderPattern& pattern = patterns.emplace_back(pattern_for(name.substr(0, cut)));
    const std::string_view stage = name.substr(cut + 1);
    const size_t mark = stage.find('#');
    pattern.stage = stage.substr(0, mark);
    pattern.ordinal =
        mark == std::string_view::npos ? 0 : parse_number<uint32_t>(stage.substr(mark + 1)).value_or(0) - 1;
  }
  patterns.push_back(pattern_for(name));
  return patterns;
}

// How many leading folders an application's name has depends on what it is compared with.
bool same_but_for_leading_folders(const std::string& app, std::string_view folder) {
  return app.ends_with("/" + std::string(folder)) || folder.ends_with("/" + app);
}

bool is_program_called(std::string_view file, std::string_view typed) {
  return file == typed || file.substr(0, file.rfind('.')) == typed;
}

bool hash_starts_with(uint64_t hash, std::string_view typed) {
  const std::string_view digits = typed.substr(typed.starts_with("0x") ? 2 : 0);
  const std::optional<uint64_t> start = digits.size() <= 16 ? parse_number<uint64_t>(digits, 16) : std::nullopt;
  return start && hash >> (64 - 4 * digits.size()) == *start;
}

// Such a pipeline has no shaders, though reports name it.
void refuse_if_uncompiled(const Comparison& comparison, std::string_view name) {
  for (const ShaderPattern& pattern : readings_of(trim(name))) {
    for (const Side side : {Side::After, Side::Before}) {
      const RunTable& run = *comparison.runs[side];
      for (const PipelineRow& row : run.pipelines) {
        if (row.status == Status::Compiled) continue;
        const bool is_meant =
            row.hash != 0 ? hash_starts_with(row.hash, pattern.pipeline)
                          : is_program_called(Path(run.archives[row.archive]).filename().native(), pattern.pipeline);
        if (!is_meant) continue;
        throw Error("'{}' has no shaders, as it did not compile in '{}' ({}: {}); 'fossilstat failures {}{}' says more",
                    name, run.info.name, name_of(row.status), run.reasons[row.reason], shell_quote(run.info.name),
                    database_flag(run.info.database));
      }
    }
  }
}

std::vector<const Shader*> shaders_matching(const Comparison& comparison, const ShaderPattern& pattern) {
  const bool app_exists = std::ranges::find(comparison.apps, pattern.folder, &App::name) != comparison.apps.end();
  std::vector<bool> apps;
  apps.reserve(comparison.apps.size());
  for (const App& app : comparison.apps) {
    apps.push_back(app_exists ? app.name == pattern.folder
                              : pattern.folder.empty() || same_but_for_leading_folders(app.name, pattern.folder));
  }
  std::vector<bool> stages;
  stages.reserve(comparison.stages.size());
  for (const std::string& stage : comparison.stages) stages.push_back(stage_matches(pattern.stage, stage));

  std::vector<const Shader*> found;
  for (const std::vector<Shader>* shaders :
       {&comparison.shaders, &comparison.only_in.before, &comparison.only_in.after}) {
    for (const Shader& shader : *shaders) {
      const ComparedArchive& archive = comparison.archives[shader.archive];
      const bool is_pipeline = archive.file.empty() ? hash_starts_with(shader.hash, pattern.pipeline)
                                                    : is_program_called(archive.file, pattern.pipeline);
      const bool is_stage = pattern.stage.empty() || (stages[shader.stage] && shader.ordinal == pattern.ordinal);
      if (is_pipeline && is_stage && apps[archive.app]) found.push_back(&shader);
    }
  }
  return found;
}

}  // namespace

std::vector<const Shader*> find_shaders(const Comparison& comparison, std::string_view name) {
  for (const ShaderPattern& pattern : readings_of(trim(name))) {
    std::vector<const Shader*> found = shaders_matching(comparison, pattern);
    if (found.empty()) continue;
    const auto with_first = [&](const Shader* shader) {
      const bool has_hashes = comparison.archives[shader->archive].file.empty();
      return has_hashes ? shader->hash == found[0]->hash : shader->archive == found[0]->archive;
    };
    if (std::ranges::all_of(found, with_first)) return found;
    constexpr size_t most_listed = 10;
    std::string list;
    for (size_t i = 0; i < std::min(found.size(), most_listed); ++i)
      list += "\n  " + printable(comparison.name(*found[i]));
    throw Error("'{}' fits {} of several pipelines; name one, such as:{}", name, counted(found.size(), "shader"), list);
  }
  refuse_if_uncompiled(comparison, name);
  const std::string example =
      comparison.shaders.empty() ? "APP/HASH/STAGE" : comparison.name(comparison.shaders.front());
  throw Error("no shader is called '{}'; give a name such as {}{}", name, example,
              holds_programs(comparison.runs.before->info) ? "" : ", or the start of a pipeline's hash");
}

}  // namespace fossilstat
