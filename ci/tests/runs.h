#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/comparison.h"

namespace fossilstat::ci {

// A pipeline of one shader, as RADV would report it.
struct MadeUpPipeline {
  std::string archive = "game.foz";
  uint64_t instrs = 1000;
  uint64_t waves = 32;
  uint64_t latency = 5000;
  uint64_t copies = 100;
  uint64_t spills = 0;
  Status status = Status::Compiled;
};

// The pipelines' hashes count from 1.
inline SharedRun made_up_run(const std::string& name, const std::vector<MadeUpPipeline>& pipelines, RunTags tags = {}) {
  auto table = std::make_shared<RunTable>();
  table->info = {
      .name = name, .finished = true, .tags = std::move(tags), .compiler = {.family = "radv", .gpu = "navi21"}};
  uint64_t hash = 0;
  for (const MadeUpPipeline& pipeline : pipelines) {
    Outcome outcome{.status = pipeline.status, .reason = pipeline.status == Status::Compiled ? "" : "made up"};
    if (pipeline.status == Status::Compiled) {
      outcome.shaders = {{"compute",
                          64,
                          {{"Instructions", pipeline.instrs},
                           {"Subgroups per SIMD", pipeline.waves},
                           {"Latency", pipeline.latency},
                           {"Copies", pipeline.copies},
                           {"Spilled VGPRs", pipeline.spills}}}};
    }
    table->add(pipeline.archive, ++hash, PipelineType::Compute, outcome);
  }
  return table;
}

}  // namespace fossilstat::ci
