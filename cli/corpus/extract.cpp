#include "cli/command.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/fossil/archive.h"

namespace fossilstat::cli {
namespace {

size_t pipeline_to_extract(const Archive& archive, const std::string& typed) {
  std::string digits = to_lower(trim(typed));
  if (digits.starts_with("0x")) digits.erase(0, 2);
  const std::optional<uint64_t> hash = parse_number<uint64_t>(digits, 16);
  if (!hash) throw Error("'{}' is not a pipeline hash, which has up to 16 hexadecimal digits", typed);

  std::vector<size_t> matches;
  for (size_t index = 0; index < archive.pipelines().size(); ++index) {
    const uint64_t candidate = archive.pipelines()[index].hash;
    if (candidate == *hash) return index;
    if (fmt::format("{:016x}", candidate).starts_with(digits)) matches.push_back(index);
  }
  if (matches.size() == 1) return matches[0];
  const std::string path = archive.path().string();
  if (!matches.empty()) throw Error("{}: {} pipelines start with {}; give more digits", path, matches.size(), digits);
  throw Error("{}: no pipeline {}; `fossilstat info {}` lists them", path, typed, shell_quote(path));
}

int run_extract(const Arguments& arguments) {
  const Path output = corpus_output(arguments);
  Archive archive(arguments.operands()[0]);
  for (const std::string& problem : archive.problems()) print_warning(problem);
  const size_t index = pipeline_to_extract(archive, arguments.operands()[1]);
  const PipelineId id = archive.pipelines()[index];
  try {
    write_file(output, archive.bundle(index));
  } catch (const Damaged& damage) {
    throw Error("{}: pipeline {:016x} is damaged: {}", archive.path().string(), id.hash, damage.what());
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
