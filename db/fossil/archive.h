#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/digest.h"
#include "core/file.h"
#include "core/outcome.h"
#include "db/fossil/entry.h"

namespace fossilstat {

struct PipelineId {
  uint64_t hash = 0;
  PipelineType type = PipelineType::Graphics;

  auto operator<=>(const PipelineId&) const = default;
};

// What can be said of a pipeline without decoding it.
struct Resolution {
  // Of the stored bytes of the pipeline, all that it refers to and its application record. Equal digests mean equal
  // pipelines, in any archive. Zero when damaged.
  Digest digest;
  Digest application;             // equals Pipeline::application.digest once loaded
  std::string damage;             // why it cannot be loaded, without its hash; empty when it can
  uint64_t size = 0;              // inflated bytes of its modules and its libraries' modules: an estimate of cost
  std::vector<size_t> libraries;  // the pipelines it links, nested ones too, as indices into pipelines()
};

// A .foz file, a .foz.zst file or a folder of TAG.HASH.json files. It keeps only an index in memory, and any number
// can be open at once. One thread at a time may use an Archive.
//
// Damaged is always a fact about the content. A failure of this machine, or a file that changes, is a plain Error.
class Archive {
 public:
  // Throws Damaged, naming the file and the cause, when nothing of it can be read: it is empty or no archive.
  explicit Archive(const Path& path);
  Archive(Archive&&) noexcept;
  Archive& operator=(Archive&&) noexcept;
  ~Archive();

  const Path& path() const;
  // Damage to the file as a whole, such as a cut. Each names the file and the cause.
  const std::vector<std::string>& problems() const;
  // Each once, sorted.
  const std::vector<PipelineId>& pipelines() const;
  // How many distinct entries have this tag. Application links are not kept, and count as none.
  size_t count(Tag tag) const;

  // For pipelines()[index]. Damage is reported in the result and not thrown.
  Resolution resolve(size_t index);
  // Adds to problems() the damage in entries that resolving has not read. Call it once, after the last resolve.
  void check_unused();
  // Throws Error when it was written to, replaced or removed since it was opened.
  void check_unchanged() const;
  // A minimal archive that holds pipelines()[index] last, after all it needs, for load_pipeline or for a file.
  // Throws Damaged when the pipeline is, and Error when its bytes are no longer those that were resolved.
  std::string bundle(size_t index);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace fossilstat
