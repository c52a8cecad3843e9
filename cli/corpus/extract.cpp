#include <map>

#include "cli/command.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/fossil/archive.h"
#include "db/fossil/find.h"

namespace fossilstat::cli {
namespace {

struct ExtractedPipeline {
  std::shared_ptr<Archive> archive;
  size_t index = 0;
};

void refuse_to_overwrite(const ArchiveLocation& location, const Path& output) {
  std::error_code absent;
  for (const std::vector<Path>& files : {std::vector{location.path}, location.files, location.neighbours}) {
    for (const Path& file : files) {
      if (equivalent(file, output, absent)) throw Error("-o would overwrite the input {}", file.string());
    }
  }
}

// Of the archives that hold one pipeline, the first in which it is sound.
ExtractedPipeline pipeline_to_extract(const Path& path, const std::string& typed, const Path& output) {
  std::string digits = to_lower(trim(typed));
  if (digits.starts_with("0x")) digits.erase(0, 2);
  const std::optional<uint64_t> hash = parse_number<uint64_t>(digits, 16);
  if (!hash) throw Error("'{}' is not a pipeline hash, which has up to 16 hexadecimal digits", typed);

  const FoundArchives found = find_archives(std::span(&path, 1));
  if (!found.all_readable || found.archives.empty()) throw Error("{}", join(found.problems, "\n"));
  std::map<uint64_t, ExtractedPipeline> matches;
  for (const ArchiveLocation& location : found.archives) {
    refuse_to_overwrite(location, output);
    std::shared_ptr<Archive> archive;
    try {
      archive = std::make_shared<Archive>(location);
    } catch (const Damaged& damage) {
      if (found.archives.size() == 1) throw;
      print_warning(damage.what());
      continue;
    }
    for (const std::string& problem : archive->problems()) print_warning(problem);
    for (size_t index = 0; index < archive->pipelines().size(); ++index) {
      const uint64_t candidate = archive->pipelines()[index].hash;
      if (candidate != *hash && !fmt::format("{:016x}", candidate).starts_with(digits)) continue;
      ExtractedPipeline& match = matches[candidate];
      if (!match.archive || !match.archive->resolve(match.index).damage.empty()) match = {archive, index};
    }
  }
  if (matches.contains(*hash)) return matches[*hash];
  if (matches.size() == 1) return matches.begin()->second;
  const std::string name = path.string();
  if (!matches.empty()) throw Error("{}: {} pipelines start with {}; give more digits", name, matches.size(), digits);
  throw Error("{}: no pipeline {}; `fossilstat info {}` lists them", name, typed, shell_quote(name));
}

int run_extract(const Arguments& arguments) {
  const Path output = corpus_output(arguments);
  const auto [archive, index] = pipeline_to_extract(arguments.operands()[0], arguments.operands()[1], output);
  const PipelineId id = archive->pipelines()[index];
  try {
    write_file(output, archive->bundle(index));
  } catch (const Damaged& damage) {
    throw Error("{}: pipeline {:016x} is damaged: {}", archive->path().string(), id.hash, damage.what());
  }
  print_note(fmt::format("Wrote {} pipeline {:016x} to {}", name_of(id.type), id.hash, output.string()));
  return exit_done;
}

}  // namespace

Subcommand extract_command() {
  return {.name = "extract",
          .operands = "ARCHIVE HASH",
          .least_operands = 2,
          .most_operands = 2,
          .summary = "Write one pipeline as a minimal archive, for a bug report",
          .description =
              "The new archive holds the pipeline, its libraries, modules, layouts and render pass, and the "
              "application record. fossilize-replay reads it too. The first digits of HASH are enough.",
          .options = {{"output,o", Takes::One, "FILE", "the archive to write"}},
          .examples = {"fossilstat extract fossils/game.foz 4f2a9c0d1b7e3a55 -o crash.foz"},
          .run = run_extract};
}

}  // namespace fossilstat::cli
