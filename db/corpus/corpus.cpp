#include "db/corpus/corpus.h"

#include <algorithm>

#include "db/fossil/archive.h"
#include "db/fossil/find.h"
#include "db/fossil/load.h"
#include "db/fossil/spool.h"
#include "db/shader_test/find.h"
#include "db/shader_test/program_file.h"
#include "db/shader_test/text.h"

// The one place that knows which kinds of corpus there are.
namespace fossilstat {

FoundArchives find_sources(std::span<const Path> paths) {
  std::vector<FoundFile> programs;
  FoundArchives found = find_archives(paths, {has_shader_test_name, &programs});
  std::ranges::move(name_programs(std::move(programs)), std::back_inserter(found.archives));
  std::ranges::sort(found.archives, {}, &ArchiveLocation::name);
  return found;
}

std::vector<ArchiveLocation> take_programs(FoundArchives& found) {
  const auto rest = std::ranges::stable_partition(found.archives, std::logical_not(), &ArchiveLocation::is_program);
  std::vector<ArchiveLocation> programs(std::move_iterator(rest.begin()), std::move_iterator(rest.end()));
  found.archives.erase(rest.begin(), rest.end());
  return programs;
}

std::unique_ptr<Source> open_source(const ArchiveLocation& location) {
  if (location.is_program) return std::make_unique<ProgramFile>(location.path);
  return std::make_unique<Archive>(location);
}

size_t descriptors_for_sources() { return fossil::descriptors_for_archives(); }

Item load_bundle(std::string_view bundle) {
  if (bundle.starts_with('[')) return parse_shader_test(bundle);
  return load_pipeline(bundle);
}

}  // namespace fossilstat
