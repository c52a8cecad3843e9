#pragma once

#include <memory>
#include <span>

#include "core/item.h"
#include "db/corpus/source.h"

// A corpus, of whatever kind: the way from paths to sources, and from a source's bundle to what a compiler takes.
namespace fossilstat {

// The sources of both kinds in and below `paths`.
// Neither the working folder nor the order of `paths` changes their names.
FoundArchives find_sources(std::span<const Path> paths);

// Moves the GL programs out of `found`, which keeps the archives.
std::vector<ArchiveLocation> take_programs(FoundArchives& found);

// Throws Damaged, naming the file and the cause, when nothing of it can be read.
std::unique_ptr<Source> open_source(const ArchiveLocation& location);

// The most files that all open sources hold open together.
size_t descriptors_for_sources();

// For a worker. Throws Damaged or Unsupported.
Item load_bundle(std::string_view bundle);

}  // namespace fossilstat
