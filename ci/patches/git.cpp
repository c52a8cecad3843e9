#include "ci/patches/git.h"

#include <set>

#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

constexpr uintmax_t largest_untracked_source = 4 << 20;

}  // namespace

std::string Commit::title() const { return fmt::format("{} {}", short_id(), printable(subject)); }

Command command_outside_git(const Path& folder, const std::vector<std::string>& arguments) {
  Command command{.arguments = {"env"}, .folder = folder};
  for (const char* variable : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}) {
    command.arguments.insert(command.arguments.end(), {"-u", variable});
  }
  command.arguments.emplace_back("--");
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

Git::Git(const Path& folder) : root_(folder) {
  if (!std::filesystem::is_directory(folder)) throw Error("{}: no such folder", folder.string());
  const CommandResult result = attempt({"rev-parse", "--show-toplevel"});
  if (result.status != 0) {
    throw Error("{} is not in a git checkout; go to one, or name it as 'repository' in [build]\n{}", folder.string(),
                trim(result.err));
  }
  root_ = result.out.substr(0, result.out.size() - 1);
}

Path Git::common_folder() const { return std::filesystem::canonical(root_ / line({"rev-parse", "--git-common-dir"})); }

CommandResult Git::attempt(const std::vector<std::string>& arguments, const std::string& input,
                           const Environment& environment) const {
  std::vector<std::string> words;
  for (const auto& [name, value] : environment) words.push_back(name + "=" + value);
  words.insert(words.end(), {"git", "-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false", "-c",
                             "core.fsmonitor=false", "-c", "submodule.recurse=false"});
  words.insert(words.end(), arguments.begin(), arguments.end());
  Command command = command_outside_git(root_, words);
  command.input = input;
  check_interrupt();
  CommandResult result = run_command(command);
  if (result.status != 0) check_interrupt();
  return result;
}

std::string Git::run(const std::vector<std::string>& arguments, const std::string& input,
                     const Environment& environment) const {
  CommandResult result = attempt(arguments, input, environment);
  if (result.status != 0) {
    throw Error("git {} failed in {}:\n{}", arguments.front(), root_.string(), trim(result.err + result.out));
  }
  return std::move(result.out);
}

std::string Git::line(const std::vector<std::string>& arguments, const std::string& input,
                      const Environment& environment) const {
  const std::string output = run(arguments, input, environment);
  return output.substr(0, output.find('\n'));
}

std::vector<Commit> Git::list(std::vector<std::string> selection) const {
  selection.insert(selection.begin(), {"rev-list", "--format=%T%n%P%n%s"});
  selection.emplace_back("--");
  const std::string output = run(selection);
  const std::vector<std::string_view> lines = split(output, '\n');
  std::vector<Commit> commits;
  for (size_t i = 0; i + 3 < lines.size(); i += 4) {
    Commit& commit = commits.emplace_back();
    commit.id = lines[i].substr(std::string_view("commit ").size());
    commit.tree = lines[i + 1];
    for (const std::string_view parent : split(lines[i + 2], ' ')) {
      if (!parent.empty()) commit.parents.emplace_back(parent);
    }
    commit.subject = lines[i + 3];
  }
  return commits;
}

Commit Git::commit(const std::string& revision) const {
  // In two steps, as a suffix would become part of the text in a name such as ":/fix spilling".
  CommandResult found = attempt({"rev-parse", "--verify", "--quiet", "--end-of-options", revision});
  if (found.status == 0 && !found.out.starts_with('^')) {
    found = attempt({"rev-parse", "--verify", "--quiet", std::string(trim(found.out)) + "^{commit}"});
    if (found.status == 0) return list({"--max-count=1", std::string(trim(found.out))}).at(0);
  }
  const std::string refs = run({"for-each-ref", "--format=%(refname:short)"});
  const std::vector<std::string_view> names = split(trim(refs), '\n');
  throw Error("'{}' is no commit of {}{}", printable(revision), root_.string(),
              suggestion(revision, std::vector<std::string>(names.begin(), names.end())));
}

std::vector<Commit> Git::commits(const std::string& tip, const std::vector<std::string>& bases) const {
  std::vector<std::string> selection = {"--topo-order", "--reverse", tip};
  for (const std::string& base : bases) selection.push_back("^" + base);
  return list(selection);
}

std::optional<std::string> Git::branch_ref(const std::string& revision) const {
  const CommandResult found =
      attempt({"rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision});
  const std::string ref(trim(found.out));
  return ref == "HEAD" || ref.starts_with("refs/heads/") ? std::optional(ref) : std::nullopt;
}

std::string Git::untracked_sources(const std::vector<Path>& left_out) const {
  const std::string listing = run({"ls-files", "--others", "--exclude-standard", "-z"});
  std::set<Path> unwanted;
  for (const Path& path : left_out) unwanted.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path)));

  std::string sources;
  for (const std::string_view name : split(listing, '\0')) {
    // A name that ends in a slash is another repository.
    if (name.empty() || name.ends_with('/') || name.ends_with(".foz") || name.ends_with(".foz.zst")) continue;
    const Path file = root_ / name;
    if (unwanted.contains(file)) continue;
    if (std::filesystem::is_regular_file(file) && std::filesystem::file_size(file) > largest_untracked_source) {
      print_warning(
          fmt::format("{} is untracked and over 4 MiB, so the build will not see it; 'git add' it or ignore it", name));
      continue;
    }
    sources.append(name).push_back('\0');
  }
  return sources;
}

Commit Git::snapshot(const std::vector<Path>& left_out) const {
  Commit head = commit("HEAD");
  const TemporaryFolder scratch;
  const Path index = std::filesystem::absolute(scratch / "index");
  const Environment own_index = {{"GIT_INDEX_FILE", index}};
  if (const Path users = root_ / line({"rev-parse", "--git-path", "index"}); std::filesystem::exists(users)) {
    // Git reads again any file that is as new as the index, so the copy must keep its age.
    const auto written = std::filesystem::last_write_time(users);
    std::filesystem::copy_file(users, index);
    std::filesystem::last_write_time(index, written);
  }
  // A build sees an edit that git was told to overlook.
  std::string overlooked;
  const std::string tagged = run({"ls-files", "-v", "-z"}, "", own_index);
  for (const std::string_view entry : split(tagged, '\0')) {
    if (entry.size() > 2 && entry[0] != 'H' && entry[0] != 'M' && exists(root_ / entry.substr(2)))
      overlooked.append(entry.substr(2)).push_back('\0');
  }
  for (const char* flag : {"--no-skip-worktree", "--no-assume-unchanged"}) {
    if (!overlooked.empty()) run({"update-index", flag, "-z", "--stdin"}, overlooked, own_index);
  }
  run({"add", "--update"}, "", own_index);
  run({"update-index", "--add", "--replace", "-z", "--stdin"}, untracked_sources(left_out), own_index);
  const std::string tree = line({"write-tree"}, "", own_index);
  if (tree == head.tree) return head;

  // Equal trees give equal commits, so that a build that embeds its commit comes out the same and is not replayed
  // again.
  const std::string object = fmt::format("tree {0}\nparent {1}\nauthor {2}\ncommitter {2}\n\nthe working tree\n", tree,
                                         head.id, "fossilstat <fossilstat@invalid> 1000000000 +0000");
  return commit(line({"hash-object", "-t", "commit", "-w", "--stdin"}, object));
}

}  // namespace fossilstat::ci
