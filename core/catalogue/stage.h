#pragma once

#include <string>
#include <string_view>

namespace fossilstat {

// One name for an executable however a driver or log spells it: "Vertex + Geometry Shader" and "vertex + geometry"
// give "vs_gs"; "SIMD16 fragment" and "FS SIMD16" give "fs_simd16". Words that it does not know are kept.
std::string canonical_stage(std::string_view executable);

// Whether a user who asks for `wanted`, in any spelling, means `stage`. "fs" means "fs_simd16" too.
bool stage_matches(std::string_view wanted, std::string_view stage);

}  // namespace fossilstat
