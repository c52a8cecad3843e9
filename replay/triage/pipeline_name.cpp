#include "replay/triage/pipeline_name.h"

#include <algorithm>

#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat {
namespace {

// Reports take extensions off an archive's name, and its leading folders depend on what it is compared with.
enum class Likeness : uint8_t { None, SameEnd, Same };

Likeness likeness_of(std::string archive, const std::string& typed) {
  Likeness best = typed.empty() ? Likeness::SameEnd : Likeness::None;
  while (true) {
    if (archive == typed) return Likeness::Same;
    if (archive.ends_with("/" + typed) || typed.ends_with("/" + archive)) best = Likeness::SameEnd;
    if (!Path(archive).has_extension()) return best;
    archive = Path(archive).replace_extension();
  }
}

template <class Test>
std::vector<size_t> likest_keys(std::span<const PipelineKey> keys, const std::string& archive, Test has_hash) {
  std::vector<size_t> found;
  Likeness best = Likeness::SameEnd;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Likeness likeness = has_hash(keys[i].hash) ? likeness_of(keys[i].archive, archive) : Likeness::None;
    if (likeness > best) found.clear();
    if (likeness >= best) found.push_back(i);
    best = std::max(best, likeness);
  }
  return found;
}

// For "[APP/]HASH", or the name of a file that is one program.
std::vector<size_t> keys_named(std::span<const PipelineKey> keys, const std::string& name) {
  const auto is_program = [](uint64_t hash) { return hash == 0; };
  if (std::ranges::all_of(keys, is_program, &PipelineKey::hash)) return likest_keys(keys, name, is_program);
  const size_t slash = name.rfind('/');
  const std::string app = slash == std::string::npos ? "" : name.substr(0, slash);
  std::string digits = to_lower(name.substr(slash + 1));
  if (digits.starts_with("0x")) digits.erase(0, 2);
  const std::optional<uint64_t> number = digits.size() <= 16 ? parse_number<uint64_t>(digits, 16) : std::nullopt;
  if (!number) return name.empty() ? std::vector<size_t>() : likest_keys(keys, name, [](uint64_t) { return true; });
  const std::vector<size_t> exact = likest_keys(keys, app, [&](uint64_t hash) { return hash == *number; });
  const auto starts_so = [&](uint64_t hash) { return hash >> (64 - 4 * digits.size()) == *number; };
  return exact.empty() ? likest_keys(keys, app, starts_so) : std::vector(exact);
}

}  // namespace

std::string pipeline_name(const PipelineKey& key) {
  if (key.hash == 0) return key.archive;
  Path app = key.archive;
  for (const char* extension : {".zst", ".foz"}) {
    if (app.extension() == extension) app.replace_extension();
  }
  return fmt::format("{}/{:016x}", app.native(), key.hash);
}

std::vector<size_t> pipelines_named(std::span<const PipelineKey> keys, std::string_view name) {
  const std::string typed(trim(name));
  std::vector<size_t> found = keys_named(keys, typed);
  // A stage follows a slash, or in shader-db's format a space. "APP/HASH" with a wrong hash is not APP and a stage.
  for (const size_t cut : {typed.find(' ', typed.rfind('/') + 1), typed.rfind('/')}) {
    if (found.empty() && cut != std::string::npos && !parse_number<uint64_t>(typed.substr(cut + 1), 16))
      found = keys_named(keys, typed.substr(0, cut));
  }
  return found;
}

size_t find_pipeline(std::span<const PipelineKey> keys, std::string_view name, std::string_view where) {
  const std::string_view typed = trim(name);
  std::vector<size_t> found = pipelines_named(keys, typed);
  if (found.empty()) {
    throw Error("{}: no pipeline {}; give a name as reports print it, such as {}{}", where, typed,
                keys.empty() ? "APP/HASH" : pipeline_name(keys.front()),
                keys.empty() || keys.front().hash != 0 ? ", or the start of a hash" : "");
  }
  std::ranges::sort(found, {}, [&](size_t i) { return keys[i]; });
  // One hash is nearly always one pipeline in whichever archive, though `reduce` keeps it too. Programs have none.
  const uint64_t hash = keys[found[0]].hash;
  if (found.size() == 1 || (hash != 0 && std::ranges::all_of(found, [&](size_t i) { return keys[i].hash == hash; }))) {
    if (found.size() > 1)
      print_note(
          fmt::format("note: taking {}; {} has that hash too", pipeline_name(keys[found[0]]), keys[found[1]].archive));
    return found[0];
  }
  constexpr size_t most_named = 10;
  std::string list;
  for (size_t i = 0; i < std::min(found.size(), most_named); ++i) list += "\n  " + pipeline_name(keys[found[i]]);
  if (hash == 0) throw Error("{}: '{}' fits {} programs; name one, such as:{}", where, typed, found.size(), list);
  throw Error("{}: {} start with {}; give more digits, as in:{}", where, counted(found.size(), "pipeline"), typed,
              list);
}

StoredPipeline find_pipeline(const Store& store, const RunInfo& run, std::string_view name) {
  if (run.origin != RunOrigin::Replay)
    throw Error("'{}' came from a file, so it has no captures and no compiler", run.name);
  std::vector<PipelineKey> keys;
  if (run.finished) {
    const RunTable table = store.load(run.name);
    for (const PipelineRow& row : table.pipelines) keys.push_back({table.archives[row.archive], row.hash});
  } else {
    for (const StoredPipeline& failure : store.failures(run.name)) keys.push_back(failure.key);
  }
  const PipelineKey& key = keys[find_pipeline(keys, name, fmt::format("the run '{}'", run.name))];
  std::optional<StoredPipeline> stored = store.pipeline(run.name, key);
  if (!stored) throw Error("another command replaced the run '{}' meanwhile", run.name);
  return std::move(*stored);
}

}  // namespace fossilstat
