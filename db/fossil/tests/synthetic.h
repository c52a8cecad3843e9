#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/file.h"
#include "core/pipeline.h"

// Archives for tests and benchmarks. Link synthetic_dep.
namespace fossilstat {

// A valid compute pipeline. Equal descriptions give equal bytes.
struct SyntheticPipeline {
  uint64_t hash = 1;
  uint32_t number = 0;              // the constant that its shader stores: see synthetic_number
  uint64_t module_hash = 0;         // what the archive calls its module; 0 derives it from `number`
  uint32_t padding = 0;             // bytes of incompressible debug text in the module
  std::vector<uint64_t> libraries;  // hashes of pipelines that it claims to link
};

// `application` is the name in the application record; there is none when it is empty.
void write_synthetic_archive(const Path& path, const std::vector<SyntheticPipeline>& pipelines,
                             const std::string& application = "synthetic");

// `count` pipelines whose hashes and numbers both run from `first`.
std::vector<SyntheticPipeline> synthetic_pipelines(uint32_t count, uint32_t first = 1, uint32_t padding = 0);

// SyntheticPipeline::number, read back from the module, by which a test compiler can decide what to do.
uint32_t synthetic_number(const Pipeline& pipeline);

}  // namespace fossilstat
