#pragma once

#include <string>
#include <vector>

#include "report/comparison.h"

namespace fossilstat {

// A pipeline with one shader, or with none unless it compiled.
struct TestPipeline {
  uint64_t hash = 1;
  std::vector<Statistic> statistics;
  Status status = Status::Compiled;
  std::string archive = "app.foz";
  std::string executable = "fragment";
};

inline std::vector<Statistic> instructions(uint64_t count, uint64_t code_hash = 0) {
  return {{"Instructions", count}, {"Hash", code_hash}};
}

inline SharedRun run_of(const std::vector<TestPipeline>& pipelines, RunInfo info = {}) {
  RunTable table{.info = std::move(info)};
  for (const TestPipeline& pipeline : pipelines) {
    Outcome outcome{.status = pipeline.status, .reason = "the reason"};
    if (pipeline.status == Status::Compiled) outcome.shaders = {{pipeline.executable, 64, pipeline.statistics}};
    table.add(pipeline.archive, pipeline.hash, PipelineType::Graphics, outcome);
  }
  return std::make_shared<const RunTable>(std::move(table));
}

inline Comparison compare_runs(const std::vector<TestPipeline>& before, const std::vector<TestPipeline>& after,
                               const Selection& selection = {}) {
  return compare(run_of(before, {.name = "old"}), run_of(after, {.name = "new"}), Catalogue::load(), selection);
}

}  // namespace fossilstat
