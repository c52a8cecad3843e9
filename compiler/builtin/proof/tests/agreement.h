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

// A fragment shader comes after the vertex shader of its name, or else after triangles.vert.
inline std::vector<Source> pipeline_of(const Path& name) {
  const Path path = shader_folder() / name, partner = Path(path).replace_extension(".vert");
  if (path.extension() != ".frag") return {read_source(path)};
  return {read_source(exists(partner) ? partner : shader_folder() / "triangles.vert"), read_source(path)};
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
    const bool is_last = path.extension() == ".vert" ? !exists(Path(path).replace_extension(".frag"))
                                                     : path.extension() == ".comp" || path.extension() == ".frag";
    if (is_last) paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace fossilstat::builtin::proof
