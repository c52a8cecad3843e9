#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fossilstat {

// One name for an executable however a driver or log spells it: "Vertex + Geometry Shader" and "vertex + geometry"
// give "vs_gs"; "SIMD16 fragment" and "FS SIMD16" give "fs_simd16". Words that it does not know are kept.
std::string canonical_stage(std::string_view executable);

// Whether a user who asks for `wanted`, in any spelling, means `stage`. "fs" means "fs_simd16" too.
bool stage_matches(std::string_view wanted, std::string_view stage);

// What a canonical stage tells of its executable.
struct StageParts {
  // The API's stages whose work it does: "vs" and "gs" for "vs_gs". There are none for what a driver adds by choice,
  // such as "binning_vs" and "gs_copy". A name that tells nothing is its own stage.
  std::vector<std::string> stages;
  bool is_known = true;
  unsigned width = 0;  // 16 for "fs_simd16" and "fs_simd2x8"; 0 when the name has none
};

StageParts parts_of_stage(std::string_view stage);

}  // namespace fossilstat
