#pragma once

#include <memory>
#include <span>

#include "core/pipeline.h"
#include "db/corpus/source.h"

// A corpus, of whatever kind: the way from paths to sources, and from a source's bundle to what a compiler takes.
namespace fossilstat {

// The sources in and below `paths`. Neither the working folder nor the order of `paths` changes their names.
FoundArchives find_sources(std::span<const Path> paths);

// Throws Damaged, naming the file and the cause, when nothing of it can be read.
std::unique_ptr<Source> open_source(const ArchiveLocation& location);

// For a worker. Throws Damaged or Unsupported.
Pipeline load_bundle(std::string_view bundle);

}  // namespace fossilstat
