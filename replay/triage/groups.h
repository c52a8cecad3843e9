#pragma once

#include <optional>
#include <span>

#include "db/results/store.h"

namespace fossilstat {

// Pipelines with one outcome and reason.
struct FailureGroup {
  Status status = Status::Failed;
  std::string reason;
  std::vector<const StoredPipeline*> pipelines;  // by key

  // For the compiler's faults: the pipeline with the least shader code, or the first when the captures are gone.
  const StoredPipeline* smallest = nullptr;
  std::optional<uint64_t> smallest_bytes;
  std::string source;  // where the smallest went wrong, as "FILE:LINE" or "LIBRARY+OFFSET"; empty when unknown
};

// `failures` are by key. The compiler's faults come first, and then the commonest. Sizes are read from the captures.
std::vector<FailureGroup> group_failures(const RunInfo& run, std::span<const StoredPipeline> failures);

}  // namespace fossilstat
