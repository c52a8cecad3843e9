#include "db/corpus/corpus.h"

#include "db/fossil/archive.h"
#include "db/fossil/find.h"
#include "db/fossil/load.h"
#include "db/fossil/spool.h"

// The one place that knows which kinds of corpus there are.
namespace fossilstat {

FoundArchives find_sources(std::span<const Path> paths) { return find_archives(paths); }

std::unique_ptr<Source> open_source(const ArchiveLocation& location) { return std::make_unique<Archive>(location); }

size_t descriptors_for_sources() { return fossil::descriptors_for_archives(); }

Pipeline load_bundle(std::string_view bundle) { return load_pipeline(bundle); }

}  // namespace fossilstat
