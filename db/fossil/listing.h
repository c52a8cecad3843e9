#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/pipeline.h"
#include "db/fossil/archive.h"

namespace fossilstat {

struct ListedPipeline {
  PipelineId id;
  std::optional<Status> fault;  // Damaged or Unsupported, with a reason and nothing more
  std::string reason;
  std::string label;
  std::vector<std::string> stages;  // its own, such as "vertex"
  bool is_library = false;
  std::vector<uint64_t> libraries;  // nested ones too
  uint64_t spirv_bytes = 0;         // with those of its libraries
};

struct ListedApplication {
  std::string name;
  std::string engine;
  uint32_t api_version = 0;

  bool operator==(const ListedApplication&) const = default;
};

struct ArchiveListing {
  std::vector<ListedApplication> applications;  // that its pipelines are compiled with
  std::map<Tag, size_t> entry_counts;           // those above zero
  std::vector<ListedPipeline> pipelines;
};

// Decodes every pipeline as a worker would, so it finds all the damage that a run would. What concerns no
// pipeline is then in archive.problems().
ArchiveListing list_archive(Archive& archive);

}  // namespace fossilstat
