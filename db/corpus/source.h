#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/digest.h"
#include "core/file.h"
#include "core/outcome.h"

// What each kind of corpus provides.
namespace fossilstat {

struct ArchiveLocation {
  Path path;         // by which the user reached it: for opening, and for messages
  std::string name;  // below the corpus root, such as "apps/piglit.foz"; unique in one search
  // Where an application is split over several files: those whose pipelines it has. Empty when `path` is the only one.
  std::vector<Path> files;
  std::vector<Path> neighbours;  // files that only supply what its pipelines refer to
  bool is_program = false;       // a GL program's file, and no archive of pipelines
};

// A file that a search met.
struct FoundFile {
  Path path;
  std::string root;  // the folder that was searched, or that holds a file named outright: absolute, and ending in '/'
  std::string below_root;
  bool through_link = false;
};

// Files of another kind of corpus, which a search gathers on its way.
struct OtherFiles {
  bool (*has_name)(const Path&) = [](const Path&) { return false; };
  std::vector<FoundFile>* found = nullptr;
};

struct FoundArchives {
  std::vector<ArchiveLocation> archives;  // sorted by name
  std::vector<std::string> problems;      // each names a file and a cause
  bool all_readable = true;  // false when a path given is not there, or this machine cannot read something below it
};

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

// One file or folder of things to compile. One thread at a time may use it, and any number can be open at once.
//
// Damaged is always a fact about the content. A failure of this machine, or a file that changes, is a plain Error.
class Source {
 public:
  virtual ~Source() = default;

  virtual const Path& path() const = 0;
  // Damage to the file as a whole, such as a cut. Each names the file and the cause.
  virtual const std::vector<std::string>& problems() const = 0;
  // Each once, sorted.
  virtual const std::vector<PipelineId>& pipelines() const = 0;

  // For a caller that is about to resolve every pipeline. It changes no result.
  virtual void read_ahead(unsigned /*threads*/) {}
  // For pipelines()[index]. Damage is reported in the result and not thrown.
  virtual Resolution resolve(size_t index) = 0;
  // Adds to problems() the damage that resolving has not met. Call it once, after the last resolve.
  virtual void check_unused() = 0;
  // Throws Error when it was written to, replaced or removed since it was opened.
  virtual void check_unchanged() const = 0;
  // All that a worker needs of pipelines()[index]. Its first byte is not 0. Throws Damaged when the pipeline is, and
  // Error when its bytes are no longer those that were resolved.
  virtual std::string bundle(size_t index) = 0;
};

}  // namespace fossilstat
