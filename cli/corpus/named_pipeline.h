#pragma once

#include <optional>

#include "cli/command.h"
#include "db/results/store.h"

// Pipelines for the commands that write one to a file.
namespace fossilstat::cli {

// Throws Error when `output` is one of the files of this corpus.
void refuse_overwriting_corpus(const Path& output, const std::vector<std::string>& corpus);

struct NamedPipeline {
  PipelineKey key;
  std::string bundle;
};

// For the operands RUN SHADER, and PATH SHADER with a name as reports print it. Nothing for any others, such as a path
// and a bare hash. Throws Error when there is no such pipeline, or writing `output` would destroy a capture.
std::optional<NamedPipeline> named_pipeline(const Arguments& arguments, const Path& output);

}  // namespace fossilstat::cli
