#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/builtin/proof/trial.h"
#include "core/error.h"
#include "core/tests/support.h"

namespace fossilstat::builtin::proof {

inline const Lavapipe& lavapipe() {
  // Never destroyed: once the driver is unloaded, LeakSanitizer takes what its own variables held for leaks.
  static const Lavapipe& driver = *new Lavapipe;
  return driver;
}

inline Path shader_folder() { return source_folder() / "compiler/builtin/proof/shaders"; }

inline Source compute_source(std::string text) { return {Stage::Compute, std::move(text), shader_folder()}; }

// The stages that share its name. A fragment shader that has none comes after triangles.vert.
inline std::vector<Source> pipeline_of(const Path& name) {
  const Path path = shader_folder() / name;
  if (path.extension() == ".comp") return {read_source(path)};
  std::vector<Source> sources;
  for (const Stage stage : all_stages) {
    const Path partner = Path(path).replace_extension(extension_of(stage));
    if (stage != Stage::Compute && exists(partner)) sources.push_back(read_source(partner));
  }
  const Stage first = sources.at(0).stage;
  if (first == Stage::Fragment) sources.insert(sources.begin(), read_source(shader_folder() / "triangles.vert"));
  return sources;
}

inline testing::AssertionResult agrees(Trial& trial, std::span<const Variation> among = variations()) {
  const std::optional<Failure> failure = trial.first_failure(among);
  if (!failure) return testing::AssertionSuccess();
  return testing::AssertionFailure() << failure->variation.name << ": " << failure->message;
}

inline testing::AssertionResult agrees(Scene scene) {
  Trial trial(lavapipe(), std::move(scene));
  return agrees(trial);
}

inline uint64_t statistic_of(const CompiledShader& shader, std::string_view name) {
  for (const Statistic& statistic : shader.stats.statistics)
    if (statistic.name == name) return std::get<uint64_t>(statistic.value);
  throw Error("no statistic is called {}", name);
}

// "packed/bc4_decode.comp" as a test's name.
inline std::string name_of_file(const testing::TestParamInfo<Path>& info) {
  return info.param.stem().string() + '_' + info.param.extension().string().substr(1);
}

// One file for each pipeline in and below the folder: its last stage.
inline std::vector<Path> pipelines_in(const Path& folder) {
  std::vector<Path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const Path& path = entry.path();
    bool is_last = false;
    for (const Stage stage : all_stages) {
      if (path.extension() == extension_of(stage))
        is_last = true;
      else if (stage != Stage::Compute && exists(Path(path).replace_extension(extension_of(stage))))
        is_last = false;
    }
    if (is_last) paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace fossilstat::builtin::proof
