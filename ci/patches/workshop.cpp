#include "ci/patches/workshop.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/digest.h"
#include "core/error.h"
#include "core/identity.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/kept.h"

namespace fossilstat::ci {
namespace {

// In the source tree, as most people have theirs. The two builds then name their files alike, in messages and to
// ccache.
constexpr const char* our_build = "build-fossilstat";
// The options that a Meson build was given.
constexpr const char* meson_options = "meson-private/cmd_line.txt";

// Build systems read these once, when they configure, and then no longer notice a change.
constexpr std::array configure_variables = {
    "CC",      "CXX", "CC_LD", "CXX_LD", "CFLAGS", "CXXFLAGS", "LDFLAGS", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR",
    "CPPFLAGS"};

// We delete things in this folder, so it must be new or ours.
FileDescriptor claim_folder(const Path& folder) {
  const Path lock = folder / "fossilstat.lock";
  std::filesystem::create_directories(folder);
  if (!std::filesystem::is_empty(folder) && !std::filesystem::exists(lock)) {
    throw Error("{} holds other files; 'folder' in [build] must name a build folder, or a new or empty one",
                folder.string());
  }
  FileDescriptor file(open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file.get() < 0) throw_system_error(lock.string());
  for (bool first = true; flock(file.get(), LOCK_EX | LOCK_NB) != 0; first = false) {
    if (errno != EWOULDBLOCK) throw_system_error(lock.string());
    if (first) print_note(fmt::format("waiting for another fossilstat that builds in {}", folder.string()));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    check_interrupt();
  }
  write_file(folder / ".gitignore", "*\n");
  return file;
}

// Lays out a linked worktree as gitrepository-layout(5) describes it. Only the index outlives a command, which also
// clears the locks and the bisection of one that was killed.
Git attach_worktree(const Git& repository, const Path& folder) {
  const Path admin = folder / "git";
  std::filesystem::create_directories(admin);
  for (const auto& entry : std::filesystem::directory_iterator(admin)) {
    if (entry.path().filename() != "index") std::filesystem::remove_all(entry.path());
  }
  std::filesystem::create_directory(admin / "reftable");
  write_file(admin / "commondir", repository.common_folder().string() + "\n");
  write_file(admin / "HEAD", repository.commit("HEAD").id + "\n");
  std::filesystem::create_directories(folder / "source");
  write_file(folder / "source/.git", "gitdir: " + admin.string() + "\n");
  Git worktree(folder / "source");
  if (!std::filesystem::equivalent(worktree.root(), folder / "source")) {
    throw Error(
        "core.worktree aims every checkout of this repository at {}; move it to config.worktree, as git-worktree(1) "
        "says",
        worktree.root().string());
  }
  return worktree;
}

std::optional<BuildPlace> users_build(const Git& repository, const Config& config) {
  const Path& folder = config.build->folder;
  const auto holds = [&](const char* file) { return exists(folder / file); };
  if (folder.empty() || !(holds("build.ninja") || holds("CMakeCache.txt"))) return std::nullopt;
  if (holds("meson-info/meson-info.json")) {
    const nlohmann::json info = nlohmann::json::parse(read_file(folder / "meson-info/meson-info.json"), nullptr, false);
    const Path source = info.is_object() ? info.value("/directories/source"_json_pointer, "") : "";
    if (std::error_code absent; !source.empty() && !equivalent(source, repository.root(), absent))
      throw Error("{} builds {}, and not this checkout; see 'folder' in [build]", folder.native(), source.native());
  }
  return BuildPlace{repository.root(), folder, config.file.parent_path()};
}

// To follow a copy of `meson_options`, which lacks what that build took from its environment.
std::vector<std::string> meson_setup_like(const Path& build) {
  const auto read = [&](const char* name) {
    const Path file = build / "meson-info" / name;
    return exists(file) ? nlohmann::json::parse(read_file(file)) : nlohmann::json();
  };
  std::vector<std::string> words = {"env"};
  const nlohmann::json compilers = read("intro-compilers.json");
  for (const auto& [language, variable] : {std::pair("c", "CC="), std::pair("cpp", "CXX=")}) {
    const nlohmann::json::json_pointer program(fmt::format("/host/{}/exelist", language));
    if (compilers.contains(program))
      words.push_back(variable + join(compilers[program].get<std::vector<std::string>>(), " "));
  }
  // Their prefix is theirs, should the command install.
  words.insert(words.end(), {"meson", "setup", "--wipe", "--prefix={build}/install", "{build}"});
  for (const nlohmann::json& option : read("intro-buildoptions.json")) {
    const std::string name = option.value("name", "");
    for (const char* wanted :
         {"c_args", "cpp_args", "c_link_args", "cpp_link_args", "pkg_config_path", "cmake_prefix_path"}) {
      if (name == wanted) words.push_back(fmt::format("-D{}={}", name, option.at("value").dump()));
    }
  }
  return words;
}

std::vector<Path> files_of_ours(const Config& config, const Store& store) {
  std::vector<Path> files = {config.file};
  for (const char* ending : {"", "-wal", "-shm", "-journal"}) files.emplace_back(store.path().native() + ending);
  return files;
}

}  // namespace

Git repository_to_build(const Config& config) {
  if (!config.build) {
    throw Error(
        "{}\na [build] table says how to build a checkout and where its compiler then is, for example:\n\n"
        "  [build]\n"
        "  configure = [\"meson\", \"setup\", \"{{build}}\", \"-Dvulkan-drivers=amd\", \"-Dgallium-drivers=\"]\n"
        "  command = [\"ninja\", \"-C\", \"{{build}}\"]\n"
        "  icd = \"{{build}}/src/amd/vulkan/radeon_devenv_icd.x86_64.json\"",
        config.file.empty() ? "there is no fossilstat.toml in this folder or above it"
                            : config.file.string() + " has no [build] table");
  }
  return Git(config.build->repository.empty() ? std::filesystem::current_path() : config.build->repository);
}

std::string tree_of(const RunInfo& run) {
  const auto source = run.compiler.facts.find(source_fact);
  return source == run.compiler.facts.end() ? "" : source->second.substr(0, source->second.find(' '));
}

Workshop::Workshop(const Git& repository, const Config& config, const Store& store)
    : repository_(repository),
      left_out_(files_of_ours(config, store)),
      recipe_(*config.build),
      theirs_(users_build(repository, config)),
      folder_((recipe_.folder.empty() || theirs_ ? repository.common_folder() / "fossilstat" : recipe_.folder) /
              "work"),
      lock_(claim_folder(folder_)),
      git_(attach_worktree(repository, folder_)),
      ours_{git_.root(), git_.root() / our_build, config.file.parent_path()} {}

void Workshop::check_out(const Commit& commit) const {
  git_.run({"update-ref", "--no-deref", "HEAD", commit.id});
  git_.run({"read-tree", "--reset", "-u", commit.id});
  git_.run({"clean", "--force", "-d", "--quiet", "--exclude", std::string("/") + our_build});
}

// Git ignores those that Meson has downloaded or that the user has put there, and leaves a submodule empty.
void Workshop::link_subprojects() const {
  std::error_code absent;
  for (const Path& theirs : std::filesystem::directory_iterator(repository_.root() / "subprojects", absent)) {
    if (!is_directory(theirs)) continue;
    const Path name = "subprojects" / theirs.filename();
    const Path ours = git_.root() / name;
    const std::string entry = git_.line({"ls-tree", "HEAD", "--", name});
    if (constexpr std::string_view submodule = "160000 commit ";
        entry.starts_with(submodule) && exists(theirs / ".git")) {
      const std::string id = entry.substr(submodule.size(), entry.find('\t') - submodule.size());
      const Path index = folder_ / (theirs.filename().native() + ".index");
      Git(theirs).run({"--work-tree", ours, "read-tree", "--reset", "-u", id}, "", {{"GIT_INDEX_FILE", index}});
    } else if (!exists(symlink_status(ours)) && repository_.attempt({"check-ignore", "--quiet", name}).status == 0) {
      create_directories(ours.parent_path());
      create_directory_symlink(theirs, ours);
    }
  }
}

void Workshop::run(const BuildRecipe::Commands& steps, const BuildPlace& place, const Commit& commit) const {
  run_steps(steps, recipe_.environment, place, commit, folder_ / "failed-build.log");
}

std::string Workshop::digest_of_recipe(bool with_scripts) const {
  Digester digester;
  digester.add(folder_.string());
  for (const BuildRecipe::Commands& steps : {recipe_.configure, recipe_.commands}) {
    digester.add(steps.size());
    for (const std::vector<std::string>& step : steps) {
      digester.add(step.size());
      for (const std::string& word : step) {
        const Path file = ours_.expand(word);
        digester.add(file.native());
        const bool is_outside = file.is_absolute() && !file.native().starts_with(ours_.source.native());
        if (std::error_code absent; with_scripts && is_outside && is_regular_file(file, absent))
          digester.add(last_write_time(file).time_since_epoch().count());
      }
    }
  }
  Environment variables = recipe_.environment;
  for (const char* name : configure_variables) {
    if (const char* value = std::getenv(name)) variables.emplace(name, value);
  }
  for (const auto& [name, value] : variables) digester.add(name).add(ours_.expand(value));
  for (const char* options : {meson_options, "CMakeCache.txt"}) {
    if (theirs_ && exists(theirs_->build / options)) digester.add(read_file(theirs_->build / options));
  }
  if (theirs_) digester.add(join(meson_setup_like(theirs_->build), " "));
  if (with_scripts) digester.add(recipe_.icd).add(recipe_.worker).add(join(recipe_.preloads, ":"));
  return digester.finish().hex();
}

void Workshop::configure(const Commit& commit) const {
  const std::string wanted = digest_of_recipe(false);
  const Path stamp = folder_ / "configured";
  if (exists(stamp) && exists(ours_.build) && read_file(stamp) == wanted) return link_subprojects();
  print_note(fmt::format("setting up a new build in {}", ours_.build.string()));
  remove(stamp);
  remove_all(ours_.build);
  git_.run({"clean", "--force", "-d", "-x", "--quiet"});
  link_subprojects();
  create_directory(ours_.build);
  if (theirs_ && exists(theirs_->build / meson_options)) {
    create_directories((ours_.build / meson_options).parent_path());
    copy_file(theirs_->build / meson_options, ours_.build / meson_options);
    run({meson_setup_like(theirs_->build)}, ours_, commit);
  } else {
    run(recipe_.configure, ours_, commit);
  }
  write_file(stamp, wanted);
}

ReplayRequest Workshop::aim(const Commit& commit, const BuildPlace& place, ReplayRequest request) const {
  if (!recipe_.reaches(request.settings)) {
    throw Error("the compiler '{}' does not use the driver that [build] makes; set 'compiler' to that driver",
                request.settings.compiler);
  }
  const auto product = [&](const std::string& text) { return (place.source / place.expand(text)).lexically_normal(); };
  CompilerSettings& settings = request.settings;
  if (!recipe_.icd.empty()) settings.icd = product(recipe_.icd);
  if (!recipe_.worker.empty()) settings.worker = product(recipe_.worker);
  for (const std::string& library : recipe_.preloads) settings.preloads.push_back(product(library));
  if (request.tags.commit.empty()) request.tags.commit = commit.id;
  request.places[source_fact] = commit.tree + " " + digest_of_recipe(true);
  return request;
}

void Workshop::check_products(const Commit& commit, const CompilerSettings& settings, bool in_place) const {
  std::vector<std::string> products(settings.preloads.end() - std::ssize(recipe_.preloads), settings.preloads.end());
  if (!recipe_.icd.empty()) products.push_back(settings.icd);
  if (!recipe_.worker.empty()) products.push_back(settings.worker);
  for (const std::string& path : products) {
    if (theirs_ && !in_place && !path.starts_with(ours_.source.native())) {
      throw Error(
          "{} is built in a checkout of our own, but [build] names {}, which is your build's; write {{build}}/...",
          commit.title(), path);
    }
    if (!exists(Path(path)))
      throw Error("the build of {} left no {}; see [build] in fossilstat.toml", commit.title(), path);
  }
}

ReplayRequest Workshop::build(const Commit& commit, ReplayRequest request) {
  const bool in_place = theirs_ && working_tree().tree == commit.tree;
  const BuildPlace& place = in_place ? *theirs_ : ours_;
  request = aim(commit, place, std::move(request));
  print_note("building " + commit.title() + (in_place ? " in " + place.build.string() : ""));
  if (!in_place) {
    check_out(commit);
    configure(commit);
  }
  run(recipe_.commands, place, commit);
  check_products(commit, request.settings, in_place);
  // At once, so that nothing the user builds later can reach a run of this commit.
  request.kept_compiler = keep_now(request.settings);
  if (in_place && working_tree().tree != commit.tree)
    throw Error("the checkout changed during the build, which may hold some of each state; try again");
  for (const auto& [fact, path] : request.kept_compiler) {
    if (theirs_ && !in_place && fact.starts_with(observed::own_library) &&
        path.starts_with((theirs_->build / "").native()))
      throw Error("{} is built in a checkout of our own, but its compiler loads {} from your build", commit.title(),
                  path);
  }
  return request;
}

bool Workshop::has_recipe_of(const RunInfo& run) const {
  return !tree_of(run).empty() && run.compiler.facts.at(source_fact).ends_with(digest_of_recipe(true));
}

// Whether the text names a file of the checkout or of a build.
bool Workshop::is_built(const std::string& text) const {
  const auto names = [&](const Path& folder) { return text.find(folder.native() + "/") != std::string::npos; };
  return names(repository_.root()) || names(folder_) || (theirs_ && names(theirs_->build));
}

// What else a compiler reads from its build, such as a drirc file, has not been kept. Nor is a compiler that is
// installed elsewhere known to be the build's.
bool Workshop::stands_alone(const Facts& facts) const {
  bool any_built = false;
  for (const auto& [name, value] : facts) {
    const bool is_place =
        name.starts_with(observed::where) && !name.starts_with(observed::where + observed::late_library);
    if (!is_place && is_built(name + " " + value)) return false;
    any_built |= name.starts_with(observed::own_library) && is_built(value);
  }
  return any_built;
}

ReplayRequest Workshop::kept_or_built(const Commit& commit, ReplayRequest request) {
  ReplayRequest kept = aim(commit, ours_, request);
  if (request.use_cache) kept.kept_compiler = facts_of_source(kept.places.at(source_fact), kept.settings);
  if (!stands_alone(kept.kept_compiler)) return build(commit, std::move(request));
  // A library from elsewhere is today's on every side.
  std::erase_if(kept.kept_compiler, [&](const auto& fact) {
    return fact.first.starts_with(observed::own_library) && !is_built(fact.second);
  });
  return kept;
}

}  // namespace fossilstat::ci
