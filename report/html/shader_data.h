#pragma once

#include <string>
#include <vector>

#include "report/html/diffs.h"

namespace fossilstat::rendering {

// The table of shaders, packed for script/shaders.js.
class ShaderData {
 public:
  ShaderData(const Comparison& comparison, const ShaderList& shaders);

  size_t bytes() const { return bytes_; }  // of the rows, at most
  // Drops the last of the shaders.
  void shrink_to(size_t bytes);
  // The rows are put in the comparison's order.
  std::string json(const Explanation& explanation, const PageDiffs& diffs);

 private:
  struct Row {
    const Shader* shader = nullptr;
    std::string pipeline;
    std::string numbers;  // application, stage, ordinal, and for each statistic its value before and its change

    // With a comma, and the numbers of its group and its diff.
    size_t size() const { return pipeline.size() + numbers.size() + 5; }
  };

  const Comparison& comparison_;
  std::vector<Row> rows_;
  size_t bytes_ = 0;
};

}  // namespace fossilstat::rendering
