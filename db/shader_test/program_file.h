#pragma once

#include <optional>

#include "core/gl_program.h"
#include "db/corpus/source.h"

namespace fossilstat {

inline constexpr size_t most_shader_test_bytes = 16 << 20;

bool has_shader_test_name(const Path& path);

// Throws Damaged, without the file's name, for what it holds, and Error when it cannot be read.
GlProgram read_shader_test(const Path& path);

// A .shader_test file, as a source of one item. That goes by the file's name, so its hash is 0, as in a log.
//
// A corpus has tens of thousands, so none keeps its text or a descriptor.
class ProgramFile final : public Source {
 public:
  explicit ProgramFile(Path path);

  const Path& path() const override { return path_; }
  const std::vector<std::string>& problems() const override { return problems_; }
  const std::vector<PipelineId>& pipelines() const override { return items_; }
  // The digest is that of the bundle, so line ends and text outside the sections do not count.
  Resolution resolve(size_t /*index*/) override { return resolution_; }
  void check_unused() override {}
  // A result is stored under the digest of the very text that was compiled, which bundle() makes sure of.
  void check_unchanged() const override {}
  // The program as a clean .shader_test file.
  std::string bundle(size_t index) override;

 private:
  Path path_;
  std::vector<std::string> problems_;
  std::vector<PipelineId> items_{1};
  Resolution resolution_;
};

}  // namespace fossilstat
