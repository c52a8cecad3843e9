#include "replay/kept.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "compiler/search_paths.h"
#include "compiler/start.h"
#include "core/compiler_table.h"
#include "core/digest.h"
#include "core/error.h"
#include "core/identity.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/libraries.h"

namespace fossilstat {
namespace {

constexpr const char* manifests_variable = "VK_DRIVER_FILES";

struct KeptFile {
  std::string name;
  Path original;
  Path folder;

  bool is_program() const { return name == "program"; }
  Path copy() const { return folder / name; }
};

std::vector<KeptFile> files_of(const Facts& facts) {
  std::vector<KeptFile> files;
  for (const auto& [fact, place] : facts) {
    if (!fact.starts_with(observed::own_library)) continue;
    // A store may be anybody's, so its text never becomes a path.
    const std::string name = Path(fact.substr(observed::own_library.size())).filename();
    const Digest content = Digester().add(name).add(value_in(facts, "library " + name)).finish();
    files.push_back({name, place, cache_folder() / "compilers" / content.hex()});
  }
  return files;
}

// Another process sees all of the file, or none.
void publish(const Path& file, const std::function<void(const Path&)>& write) {
  if (exists(file)) return;
  create_directories(file.parent_path());
  const Path draft = fmt::format("{}.{}", file.native(), getpid());
  write(draft);
  rename(draft, file);
}

std::vector<Path> manifests_of(const Facts& facts) { return paths_in(facts, observed::where + manifests_variable); }
Path manifest_name(const Path& original) { return digest_of(original.native()).hex() + ".json"; }

void copy_manifests(const Facts& facts, const std::vector<KeptFile>& files) {
  for (const Path& original : manifests_of(facts)) {
    if (!is_regular_file(original)) continue;
    nlohmann::json manifest = nlohmann::json::parse(read_file(original));
    nlohmann::json& library = manifest["ICD"]["library_path"];
    const auto file = std::ranges::find(files, Path(library.get<std::string>()).filename().string(), &KeptFile::name);
    if (file == files.end()) continue;
    library = "./" + file->name;
    publish(file->folder / manifest_name(original), [&](const Path& draft) { write_file(draft, manifest.dump()); });
  }
}

// Only the files that a run loaded were kept, so one that loads others does not count.
Path source_file(const std::string& source, const CompilerSettings& settings) {
  Digester digester;
  digester.add(source).add(compiler_for(settings).name);
  for (const Path library : settings.preloads) digester.add(library.filename().native());
  return cache_folder() / "sources" / digester.finish().hex();
}

void mark_as_used(const KeptFile& file) {
  std::error_code read_only;
  last_write_time(file.folder, std::filesystem::file_time_type::clock::now(), read_only);
}

uint64_t cache_limit() {
  const std::string text = value_in(current_environment(), "FOSSILSTAT_CACHE_GB");
  const std::optional<double> gigabytes = text.empty() ? 5 : parse_number<double>(text);
  if (!gigabytes || !(*gigabytes >= 0 && *gigabytes < 1e9))
    throw Error("FOSSILSTAT_CACHE_GB must be a number, not '{}'", printable(text));
  return static_cast<uint64_t>(*gigabytes * 1e9);
}

// Those used longest ago go first.
void evict(const std::vector<KeptFile>& in_use, uint64_t limit) {
  std::error_code gone;  // another process may be evicting too
  std::set<std::pair<std::filesystem::file_time_type, Path>, std::greater<>> folders;
  for (const auto& entry : std::filesystem::directory_iterator(cache_folder() / "compilers")) {
    // The folder may be one that the user has other things in.
    const std::string name = entry.path().filename();
    const bool is_ours = name.size() == 32 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (is_ours && !entry.is_symlink(gone)) folders.emplace(entry.last_write_time(gone), entry.path());
  }
  uint64_t total = 0;
  for (const auto& [time, folder] : folders) {
    for (const auto& entry : std::filesystem::directory_iterator(folder, gone)) {
      const uint64_t size = entry.file_size(gone);
      total += gone ? 0 : size;
    }
    if (total > limit && std::ranges::count(in_use, folder, &KeptFile::folder) == 0) remove_all(folder, gone);
  }
}

// Of the Meson build that holds the file.
std::string build_options_of(const Path& file) {
  const std::set<std::string> wanted = {"b_lto", "b_ndebug", "b_sanitize", "buildtype", "optimization"};
  std::vector<std::string> options;
  for (Path folder = file.parent_path(); folder.has_relative_path() && options.empty(); folder = folder.parent_path()) {
    const Path list = folder / "meson-info/intro-buildoptions.json";
    if (std::error_code absent; !exists(list, absent)) continue;
    for (const nlohmann::json& option : nlohmann::json::parse(read_file(list))) {
      const nlohmann::json& value = option.at("value");
      if (wanted.contains(option.at("name")))
        options.push_back(option.at("name").get<std::string>() + "=" +
                          (value.is_string() ? value.get<std::string>() : value.dump()));
    }
  }
  std::ranges::sort(options);
  return join(options, " ");
}

void copy_files(const std::vector<KeptFile>& files, bool in_this_program, std::vector<Path>& new_folders) {
  for (const KeptFile& file : files) {
    if (is_symlink(file.folder)) remove(file.folder);
    publish(file.copy(), [&](const Path& draft) {
      new_folders.push_back(file.folder);
      const Path source = file.is_program() && in_this_program ? "/proc/self/exe" : file.original;
      copy_file(source, draft, std::filesystem::copy_options::overwrite_existing);
      // Mesa tells its builds apart by their time when they have no id.
      last_write_time(draft, last_write_time(source));
    });
    mark_as_used(file);
  }
}

Launcher launch_copies(Launcher& original, const CompilerSettings& settings) {
  const CompilerInfo& compiler = original.compiler();
  Launcher copy = original.with_settings(aimed_at_copies(settings, compiler.facts));
  const std::string difference =
      compiler_difference({.compiler = compiler, .identity = identity_of(compiler)},
                          {.compiler = copy.compiler(), .identity = identity_of(copy.compiler())});
  if (!difference.empty()) throw Error("in its copy, {}", difference);
  for (const KeptFile& file : files_of(copy.compiler().facts)) {
    if (!(file.is_program() && settings.worker.empty()) && !equivalent(file.original, file.copy()))
      throw Error("its copy still loads {}", file.original.native());
  }
  return copy;
}

}  // namespace

Path cache_folder() {
  const Environment environment = current_environment();
  if (const Path named = value_in(environment, "FOSSILSTAT_CACHE"); !named.empty()) return absolute(named);
  const Path general = value_in(environment, "XDG_CACHE_HOME");
  return (general.is_absolute() ? general : "/" / Path(value_in(environment, "HOME")) / ".cache") / "fossilstat";
}

void keep_compiler(Launcher& launcher, const CompilerSettings& settings) {
  Facts facts = launcher.compiler().facts;
  const std::vector<KeptFile> files = files_of(facts);
  const uint64_t limit = cache_limit();
  const auto program = std::ranges::find_if(files, &KeptFile::is_program);
  // Nothing tells what a script in front of the program depends on.
  std::error_code absent;
  const bool has_wrapper =
      !settings.worker.empty() && (program == files.end() || !equivalent(program->original, settings.worker, absent));
  if (files.empty() || has_wrapper || limit == 0) return;

  // This program's own workers are safe from a rebuild as it is, and its libraries are no part of a driver's build.
  const std::vector<LoadedLibrary> ours = loaded_libraries();
  const bool moves = !settings.worker.empty() || std::ranges::any_of(files, [&](const KeptFile& file) {
    return std::ranges::count(ours, file.name, &LoadedLibrary::name) == 0;
  });
  std::vector<Path> new_folders;
  try {
    const auto largest = std::ranges::max_element(files, {}, [&](const KeptFile& file) {
      return file.is_program() == settings.worker.empty() ? 0 : file_size(file.original);
    });
    if (const std::string options = build_options_of(largest->original); moves && !options.empty())
      facts[build_options_fact] = options;
    copy_files(files, settings.worker.empty(), new_folders);
    copy_manifests(facts, files);
    if (!new_folders.empty()) evict(files, limit);
    if (moves) launcher = launch_copies(launcher, settings);
    facts[kept_fact] = "yes";
    launcher.take_places(facts);
  } catch (const std::exception& error) {
    // A file that was rebuilt while it was copied must not stay under its old name.
    for (const Path& folder : new_folders) remove_all(folder, absent);
    check_interrupt();
    if (!moves) return;
    print_note(fmt::format("note: no copy of the compiler is kept, so do not rebuild it yet: {}", error.what()));
  }
}

bool is_kept(const Facts& facts) {
  std::error_code absent;
  return facts.contains(kept_fact) &&
         std::ranges::all_of(files_of(facts), [&](const KeptFile& file) { return exists(file.copy(), absent); });
}

CompilerSettings aimed_at_copies(CompilerSettings settings, const Facts& facts) {
  const std::vector<KeptFile> files = files_of(facts);
  const auto copy_of = [&](const Path& original) {
    const auto file = std::ranges::find(files, original.filename().string(), &KeptFile::name);
    return (file == files.end() ? original : file->copy()).string();
  };
  Environment given = settings.environment;
  given.merge(current_environment());
  Environment aimed;
  for (const KeptFile& file : files) {
    mark_as_used(file);
    if (!file.is_program()) append_to_list(aimed, "LD_LIBRARY_PATH", file.folder.native(), ':');
    if (file.is_program() && !settings.worker.empty()) settings.worker = file.copy();
  }
  for (const Path& folder : paths_in(given, "LD_LIBRARY_PATH"))
    append_to_list(aimed, "LD_LIBRARY_PATH", folder.native(), ':');
  for (const Path& library : paths_in(given, "LD_PRELOAD")) append_to_list(aimed, "LD_PRELOAD", copy_of(library), ':');
  for (std::string& library : settings.preloads) library = copy_of(library);
  for (const Path& original : manifests_of(facts)) {
    Path manifest = original;
    for (const KeptFile& file : files) {
      if (exists(file.folder / manifest_name(original))) manifest = file.folder / manifest_name(original);
    }
    append_to_list(aimed, manifests_variable, manifest.native(), ':');
  }
  // The variables now lead to the driver.
  settings.icd.clear();
  for (auto& [name, value] : aimed) settings.environment[name] = std::move(value);
  return settings;
}

Facts keep_now(const CompilerSettings& settings) {
  Launcher launcher({.settings = settings}, worker_environments(settings), ReplayLimits().timeout_seconds);
  keep_compiler(launcher, settings);
  return is_kept(launcher.compiler().facts) ? launcher.compiler().facts : Facts();
}

void remember_source(const RunInfo& run) {
  const Facts& facts = run.compiler.facts;
  if (!facts.contains(source_fact) || !is_kept(facts)) return;
  const Path file = source_file(facts.at(source_fact), run.settings);
  remove(file);
  const std::string text = nlohmann::json(facts).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  publish(file, [&](const Path& draft) { write_file(draft, text); });
}

Facts facts_of_source(const std::string& source, const CompilerSettings& settings) {
  const nlohmann::json json = nlohmann::json::parse(std::ifstream(source_file(source, settings)), nullptr, false);
  const Facts facts = json.is_object() ? json.get<Facts>() : Facts();
  return is_kept(facts) && !was_built_again(facts) ? facts : Facts();
}

void keep_in_place_of(const Facts& evicted, const Facts& again) {
  const std::vector<KeptFile> others = files_of(again);
  for (const KeptFile& file : files_of(evicted)) {
    const auto other = std::ranges::find(others, file.name, &KeptFile::name);
    if (exists(file.copy()) || other == others.end()) continue;
    remove_all(file.folder);
    create_directory_symlink(other->folder.filename(), file.folder);
    for (const Path& manifest : manifests_of(again)) {
      if (!exists(other->folder / manifest_name(manifest))) continue;
      for (const Path& wanted : manifests_of(evicted)) {
        if (wanted.filename() != manifest.filename()) continue;
        publish(other->folder / manifest_name(wanted),
                [&](const Path& draft) { copy_file(other->folder / manifest_name(manifest), draft); });
      }
    }
  }
}

bool was_built_again(const Facts& facts) {
  return std::ranges::any_of(files_of(facts), [](const KeptFile& file) { return is_symlink(file.folder); });
}

}  // namespace fossilstat
