#pragma once

#include <vector>

#include "db/corpus/source.h"

namespace fossilstat {

// Names each program as `run` would from the folder above its root: "shaders/unity/1.shader_test" below `shaders`. So
// a name always holds its application's folder. Roots whose names would clash get parent folders until they differ.
//
// A file that was reached in several ways is listed once: without links if it can be, and from the outermost root.
std::vector<ArchiveLocation> name_programs(std::vector<FoundFile> files);

}  // namespace fossilstat
