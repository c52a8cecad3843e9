#include "ci/patches/workshop.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "ci/config/placeholders.h"
#include "core/digest.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

constexpr size_t build_lines_shown = 60;

// Build systems read these once, when they configure, and then no longer notice a change.
constexpr std::array configure_variables = {
    "CC",      "CXX", "CC_LD", "CXX_LD", "CFLAGS", "CXXFLAGS", "LDFLAGS", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR",
    "CPPFLAGS"};

// We delete things in this folder, so it must be new or ours.
FileDescriptor claim_folder(const Path& folder) {
  const Path lock = folder / "fossilstat.lock";
  std::filesystem::create_directories(folder);
  if (!std::filesystem::is_empty(folder) && !std::filesystem::exists(lock)) {
    throw Error("{} holds other files; 'folder' in [build] must name a new or empty folder", folder.string());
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

std::string last_lines(std::string_view output) {
  const std::vector<std::string_view> lines = split(trim(output), '\n');
  const size_t first = lines.size() > build_lines_shown ? lines.size() - build_lines_shown : 0;
  return join(std::vector<std::string>(lines.begin() + first, lines.end()), "\n");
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

Workshop::Workshop(const Git& repository, const Config& config, Kind kind)
    : recipe_(*config.build),
      config_folder_(config.file.parent_path()),
      folder_((recipe_.folder.empty() ? repository.common_folder() / "fossilstat" : recipe_.folder) /
              (kind == Kind::Base ? "base" : "work")),
      lock_(claim_folder(folder_)),
      git_(attach_worktree(repository, folder_)) {}

void Workshop::check_out(const Commit& commit) const {
  git_.run({"update-ref", "--no-deref", "HEAD", commit.id});
  git_.run({"read-tree", "--reset", "-u", commit.id});
  git_.run({"clean", "--force", "-d", "--quiet"});
}

std::string Workshop::expand(const std::string& text) const {
  return substitute(text, {{"{source}", git_.root()}, {"{build}", folder_ / "build"}, {"{config}", config_folder_}});
}

void Workshop::run_steps(const BuildRecipe::Commands& steps, const Commit& commit) const {
  for (const std::vector<std::string>& step : steps) {
    std::vector<std::string> words;
    std::string shown;
    for (const std::string& word : step) {
      words.push_back(expand(word));
      shown += " " + shell_quote(words.back());
    }
    Command command = command_outside_git(git_.root(), words);
    for (const auto& [name, value] : recipe_.environment) command.environment[name] = expand(value);
    command.merge_output = true;
    const CommandResult result = run_command(command);
    check_interrupt();
    if (result.status == 0) continue;
    const Path log = folder_ / "failed-build.log";
    write_file(log, result.out);
    throw Error("{} does not build\n${}\n{}\nit ended with status {}; its whole output is in {}", commit.title(), shown,
                last_lines(result.out), result.status, log.string());
  }
}

void Workshop::configure(const Commit& commit) const {
  Digester digester;
  digester.add(folder_.string());
  for (const BuildRecipe::Commands& steps : {recipe_.configure, recipe_.commands}) {
    digester.add(steps.size());
    for (const std::vector<std::string>& step : steps) {
      digester.add(step.size());
      for (const std::string& word : step) digester.add(expand(word));
    }
  }
  Environment variables = recipe_.environment;
  for (const char* name : configure_variables) {
    if (const char* value = std::getenv(name)) variables.emplace(name, value);
  }
  for (const auto& [name, value] : variables) digester.add(name).add(expand(value));

  const std::string wanted = digester.finish().hex();
  const Path stamp = folder_ / "configured";
  const Path build = folder_ / "build";
  if (std::filesystem::exists(stamp) && std::filesystem::exists(build) && read_file(stamp) == wanted) return;
  print_note(fmt::format("setting up a new build in {}", folder_.string()));
  std::filesystem::remove(stamp);
  std::filesystem::remove_all(build);
  git_.run({"clean", "--force", "-d", "-x", "--quiet"});
  std::filesystem::create_directory(build);
  run_steps(recipe_.configure, commit);
  write_file(stamp, wanted);
}

Path Workshop::product(const std::string& text, const Commit& commit) const {
  Path path = git_.root() / expand(text);
  if (!std::filesystem::exists(path)) {
    throw Error("the build of {} left no {}; see [build] in fossilstat.toml", commit.title(), path.string());
  }
  return path;
}

CompilerSettings Workshop::build(const Commit& commit, CompilerSettings settings) const {
  if (!recipe_.reaches(settings)) {
    throw Error("the builtin compiler does not use the driver that [build] makes; set 'compiler' to radv or vulkan");
  }
  print_note("building " + commit.title());
  check_out(commit);
  configure(commit);
  run_steps(recipe_.commands, commit);
  return aim(commit, std::move(settings));
}

CompilerSettings Workshop::aim(const Commit& commit, CompilerSettings settings) const {
  if (!recipe_.icd.empty()) settings.icd = product(recipe_.icd, commit);
  if (!recipe_.worker.empty()) settings.worker = product(recipe_.worker, commit);
  for (const std::string& library : recipe_.preloads) settings.preloads.push_back(product(library, commit));
  return settings;
}

}  // namespace fossilstat::ci
