#pragma once

#include <memory>

#include "db/corpus/source.h"
#include "db/fossil/entry.h"

namespace fossilstat {

// One application's capture, in one file or several, of any form. It keeps only an index in memory.
//
// A location's neighbours are opened only when its own files lack something, so they cannot affect a whole archive.
class Archive final : public Source {
 public:
  // Throws Damaged, naming the file and the cause, when nothing of it can be read: it is empty or no archive.
  explicit Archive(const ArchiveLocation& location);
  explicit Archive(const Path& path) : Archive(ArchiveLocation{.path = path}) {}
  Archive(Archive&&) noexcept;
  Archive& operator=(Archive&&) noexcept;
  ~Archive() override;

  const Path& path() const override;
  const std::vector<std::string>& problems() const override;
  const std::vector<PipelineId>& pipelines() const override;
  void read_ahead(unsigned threads) override;
  Resolution resolve(size_t index) override;
  void check_unused() override;
  void check_unchanged() const override;
  // A minimal archive that holds the pipeline last, after all it needs.
  std::string bundle(size_t index) override;

  // Whether its pipelines refer to an object that none of its files has.
  bool lacks_objects();
  // How many distinct entries of its own have this tag. Application links are not kept, and count as none.
  size_t count(Tag tag) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace fossilstat
