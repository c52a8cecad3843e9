#include "replay/observer.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/digest.h"
#include "core/error.h"
#include "core/identity.h"
#include "core/secrets.h"
#include "core/text.h"
#include "replay/hooks.h"

namespace fossilstat {
namespace {

namespace fs = std::filesystem;

// The file, or those in and below the folder. A name with nothing behind it may lack its extension.
std::vector<Path> files_at(const Path& path) {
  constexpr size_t most_files = 100'000;
  std::vector<Path> files = {path};
  std::error_code error;
  fs::recursive_directory_iterator next(path, fs::directory_options::skip_permission_denied, error);
  for (; !error && next != end(next) && files.size() < most_files; next.increment(error)) files.push_back(*next);
  if (!exists(path, error) && !path.empty()) {
    for (const Path& file : fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", error)) {
      if (file.stem() == path.filename()) files.push_back(file);
    }
  }
  // What we cannot read, the compiler cannot either.
  std::erase_if(files,
                [&](const Path& file) { return !is_regular_file(file, error) || access(file.c_str(), R_OK) != 0; });
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<Path> places_in(std::string value) {
  std::vector<Path> places = {value};
  const auto separates = [](char letter) { return std::strchr(place_separators, letter) != nullptr; };
  if (std::ranges::none_of(value, separates)) return places;
  std::ranges::replace_if(value, separates, ':');
  for (const std::string_view place : split(value, ':')) places.emplace_back(place);
  return places;
}

std::string digest_of_files(const std::string& value) {
  uint64_t bytes_left = 256 << 20;  // after which a file goes by its size and time
  Digester digester;
  bool any = false;
  try {
    for (const Path& path : places_in(value)) {
      for (const Path& file : files_at(path)) {
        any = true;
        const uint64_t size = file_size(file);
        digester.add(file.native()).add(size);
        if (size > bytes_left) {
          digester.add(last_write_time(file).time_since_epoch().count());
        } else {
          digester.add(read_file(file));
          bytes_left -= size;
        }
      }
    }
  } catch (const std::runtime_error&) {
    return observed::unsteady;
  }
  return any ? digester.finish().hex().substr(0, 24) : observed::unset;
}

// As the process got it, before any library's constructor could change it.
Environment first_environment() {
  const Unobserved ours;
  Environment environment;
  const std::string entries = read_file("/proc/self/environ");
  for (const std::string_view entry : split(entries, '\0')) {
    if (const size_t equals = entry.find('='); equals != std::string_view::npos)
      environment.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return environment;
}

bool is_of_system(const Path& file) {
  return std::ranges::any_of(std::array{"/usr/lib", "/lib", "/usr/bin/", "/bin/"},
                             [&](const char* folder) { return file.native().starts_with(folder); });
}

// A library can get round the hooks, by walking `environ` or by being loaded with RTLD_DEEPBIND. A distribution's do
// not, and searching them would outlast a repeated run. Short names turn up by chance in anything as large as a driver.
bool may_read_unseen(const LoadedLibrary& library, const std::string& name, std::string_view preloads) {
  if (library.name == "program" || is_of_system(library.path)) return false;
  if (is_driver_variable(name)) return holds_text(library, name + '\0') || holds_text(library, name + '=');
  return preloads.find(library.name) != std::string_view::npos && holds_text(library, std::string("environ") + '\0') &&
         (holds_text(library, '\0' + name + '\0') || holds_text(library, '\0' + name + '='));
}

}  // namespace

Observer::Observer() : environment_(first_environment()) { check_hooks(); }

void Observer::describe(CompilerInfo& compiler, const CompilerSettings& settings) {
  const std::set<std::string> passes(settings.disabled_passes.begin(), settings.disabled_passes.end());
  if (!passes.empty()) compiler.facts["option --disable"] = join(std::vector(passes.begin(), passes.end()), ",");
  libraries_ = loaded_libraries();
  // Of two libraries that define one symbol, the earlier wins.
  Digester order;
  for (const LoadedLibrary& library : libraries_) {
    const Unobserved ours;
    // Two folders may each hold a library of one name.
    compiler.facts["library " + library.name] += fingerprint(library);
    const Path place = library.name == "program" ? program_path() : library.path;
    if (!is_of_system(place)) compiler.facts[observed::own_library + library.name] = absolute(place);
    order.add(library.name);
    known_libraries_.insert(library.path);
  }
  compiler.facts["load order"] = order.finish().hex().substr(0, 24);
  for (const auto& [name, value] : environment_) {
    if (is_location_variable(name))
      compiler.facts[observed::where + name] = is_harmless(name, value) ? value : hidden_value(name, value);
  }
  compiler.facts.merge(news());
  add_unseen_variables(compiler.facts);
  name_gpu(compiler);
}

// Only those that are set are found, so they count as a part of the build.
void Observer::add_unseen_variables(Facts& facts) {
  const Unobserved ours;
  const std::string preloads = environment_.contains("LD_PRELOAD") ? environment_.at("LD_PRELOAD") : "";
  for (const auto& entry : environment_) {
    const std::string& name = entry.first;
    if (name.size() < 3 || variables_.contains(name) || is_location_variable(name) || is_session_variable(name))
      continue;
    if (std::ranges::none_of(libraries_, [&](const auto& library) { return may_read_unseen(library, name, preloads); }))
      continue;
    variables_.insert(name);
    add_variable(facts, name);
    facts["named " + name] = facts.at(observed::variable + name);
  }
}

Facts Observer::news() {
  const std::vector<Access> accesses = take_accesses();
  const Unobserved ours;
  Facts facts;
  std::set<std::string> due;
  for (const auto& [kind, name] : accesses) {
    if (kind == Access::Kind::Library) {
      // The program and the kernel's own library have no path.
      if (Path(name).has_parent_path() && known_libraries_.insert(name).second) add_late_library(facts, name);
    } else if (kind == Access::Kind::Variable) {
      if (!is_location_variable(name) && !is_session_variable(name) && variables_.insert(name).second) due.insert(name);
    } else {
      const bool reads = kind == Access::Kind::Read;
      const bool is_new = uses_.emplace((reads ? observed::read : observed::written) + name, "yes").second;
      // A file that is read again may have been edited meanwhile.
      if (is_new || (reads && Clock::now() >= next_looks_[name])) due.insert(name);
    }
  }
  for (const std::string& name : due) {
    if (!variables_.contains(name)) continue;
    const Clock::time_point start = Clock::now();
    add_variable(facts, name);
    // Looking at a large folder for every pipeline would outlast the compiling.
    constexpr auto negligible = std::chrono::milliseconds(20);
    const Clock::duration spent = Clock::now() - start;
    if (spent > negligible) next_looks_[name] = start + spent * 20;
  }
  return facts;
}

Facts Observer::present_values(const Facts& earlier) {
  const Unobserved ours;
  Facts facts;
  for (const auto& [fact, value] : earlier) {
    if (fact.starts_with(observed::variable)) {
      const std::string name = fact.substr(observed::variable.size());
      add_variable(facts, name, earlier.contains(observed::file + name));
    }
    const auto place = fact.starts_with(observed::late_library) ? earlier.find(observed::where + fact) : earlier.end();
    if (place == earlier.end()) continue;
    const Path path = place->second.substr(place->second.find(' ') + 1);
    if (place->second.starts_with(places_for(path))) add_late_library(facts, path);
  }
  return facts;
}

void Observer::add_variable(Facts& facts, const std::string& name, bool names_files) const {
  const auto found = environment_.find(name);
  if (found == environment_.end()) {
    facts[observed::variable + name] = observed::unset;
    return;
  }
  const std::string& value = found->second;
  const auto knows = [&](std::string_view word) {
    // An optimiser turns a short word into an instruction's operand, and the linker may merge a driver's word into the
    // end of a longer one.
    constexpr size_t longest_inlined = 5;
    std::string text(word);
    if (word.size() > longest_inlined) text = std::string(is_driver_variable(name) ? 0 : 1, '\0') + text + '\0';
    return std::ranges::any_of(libraries_, [&](const LoadedLibrary& library) { return holds_text(library, text); });
  };
  facts[observed::variable + name] = is_setting(name, value, knows) ? value : hidden_value(name, value);
  for (const std::string& use : {observed::read + name, observed::written + name}) {
    if (uses_.contains(use)) facts[use] = uses_.at(use);
  }
  // In RADV_FORCE_FAMILY=navi21, the value is a word even beside a folder of that name.
  if (names_files || value.find('/') != std::string::npos || uses_.contains(observed::read + name))
    facts[observed::file + name] = digest_of_files(value);
}

void Observer::add_late_library(Facts& facts, const Path& path) const {
  const std::string fact = observed::late_library + path.filename().native();
  facts[observed::where + fact] = places_for(path) + " " + path.native();
  try {
    facts[fact] = fingerprint({.path = path});
  } catch (const Error&) {
    facts[fact] = observed::unsteady;
  }
}

// A digest of what decides where the dynamic linker finds the library. While that is the same, so is the path.
std::string Observer::places_for(const Path& library) const {
  Digester digester;
  digester.add(program_path().native());
  for (const LoadedLibrary& loaded : libraries_) digester.add(loaded.path.native());
  const auto search_path = environment_.find("LD_LIBRARY_PATH");
  if (search_path != environment_.end()) {
    for (const Path folder : split(search_path->second, ':')) {
      std::error_code absent;
      if (exists(folder / library.filename(), absent)) digester.add(folder.native());
    }
  }
  return digester.finish().hex().substr(0, 16);
}

}  // namespace fossilstat
