#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/file.h"
#include "db/fossil/archive.h"

namespace fossilstat {

struct PackOptions {
  std::vector<std::string> definitions;  // NAME or NAME=VALUE, for GLSL
  std::vector<std::string> include_folders;
  // Make up any stage that a graphics pipeline lacks, and not only a lone fragment stage's vertex stage.
  bool completes_pipelines = false;
};

struct PackedPipeline {
  PipelineId id;
  std::string label;  // the base name of its files
};

struct PackedArchive {
  std::string bytes;
  std::vector<PackedPipeline> pipelines;  // sorted by label; equal pipelines have one id
};

// Makes an archive of GLSL and SPIR-V files, and of those in and below folders. The order of `paths` does not change
// the result. Throws Error, naming the file and the cause.
PackedArchive pack_shaders(std::span<const Path> paths, const PackOptions& options = {});

}  // namespace fossilstat
