#include "ci/patches/amend.h"

#include <algorithm>

#include "ci/patches/message.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

std::string branch_of(const std::string& ref) { return ref.substr(ref == "HEAD" ? 0 : sizeof("refs/heads/") - 1); }

// What git leaves in a worktree's own folder while an operation is unfinished.
struct Operation {
  const char* mark;
  const char* name;
  bool is_ref = false;  // which need not be a file
};

constexpr Operation operations[] = {{"rebase-merge", "a rebase"},      {"rebase-apply/applying", "'git am'"},
                                    {"rebase-apply", "a rebase"},      {"BISECT_START", "a bisection"},
                                    {"MERGE_HEAD", "a merge"},         {"CHERRY_PICK_HEAD", "a cherry-pick", true},
                                    {"REVERT_HEAD", "a revert", true}, {"sequencer", "a cherry-pick or revert"}};

// These detach HEAD, and name in a file the branches that they will return to or move.
constexpr Operation detaching_operations[] = {{"rebase-merge/head-name", "a rebase"},
                                              {"rebase-merge/update-refs", "a rebase"},
                                              {"rebase-apply/head-name", "a rebase"},
                                              {"BISECT_START", "a bisection"}};

// The unfinished operation on `ref` of the worktree whose own folder this is, or null.
const char* operation_on(const Git& repository, const Path& folder, const std::string& ref) {
  for (const Operation& operation : detaching_operations) {
    if (!std::filesystem::exists(folder / operation.mark)) continue;
    const std::string text = read_file(folder / operation.mark);
    for (const std::string_view line : split(text, '\n')) {
      if (line == ref || line == branch_of(ref)) return operation.name;
    }
  }
  const std::string there = "--git-dir=" + folder.string();
  if (ref != "HEAD" && trim(repository.attempt({there, "symbolic-ref", "--quiet", "HEAD"}).out) != ref) return nullptr;
  for (const Operation& operation : operations) {
    if (operation.is_ref ? repository.attempt({there, "rev-parse", "--verify", "--quiet", operation.mark}).status == 0
                         : std::filesystem::exists(folder / operation.mark)) {
      return operation.name;
    }
  }
  return nullptr;
}

void refuse_if_busy(const Git& repository, const std::string& ref) {
  std::vector<Path> folders = {repository.line({"rev-parse", "--absolute-git-dir"})};
  if (ref != "HEAD") {
    const Path common = repository.common_folder();
    folders = {common};
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(common / "worktrees", none)) folders.push_back(entry);
  }
  for (const Path& folder : folders) {
    if (const char* operation = operation_on(repository, folder, ref)) {
      throw Error("{} is in the middle of {} (see {}), so it was not amended; finish or abort that first",
                  printable(branch_of(ref)), operation, folder.string());
    }
  }
}

// A commit as git stores it.
struct CommitObject {
  std::vector<std::string> headers;  // "tree ...", with any further lines
  std::string message;

  explicit CommitObject(std::string_view object) {
    const size_t headers_end = std::min(object.find("\n\n"), object.size() - 1);
    for (const std::string_view line : split(object.substr(0, headers_end), '\n')) {
      (line.starts_with(' ') ? headers.back().append("\n") : headers.emplace_back()).append(line);
    }
    message = object.substr(std::min(headers_end + 2, object.size()));
  }

  // Empty when there is none.
  std::string header(const std::string& name) const {
    const auto found = std::ranges::find_if(headers, [&](const auto& each) { return each.starts_with(name + ' '); });
    return found == headers.end() ? "" : found->substr(name.size() + 1);
  }
};

// Titles and the names of applications need not be ASCII, and a message need not be UTF-8.
NewBlock in_encoding(NewBlock block, const std::string& encoding) {
  const auto convert = [&](std::string& text) {
    if (encoding.empty() || std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return;
    CommandResult result = run_command({.arguments = {"iconv", "-f", "UTF-8", "-t", encoding}, .input = text});
    if (result.status != 0)
      throw Error("a message is in {}, which cannot spell its block:\n{}", printable(encoding), text);
    text = std::move(result.out);
  };
  convert(block.text);
  std::ranges::for_each(block.measured.titles, convert);
  return block;
}

// Only git can sign, as only it knows all its settings for that. The signer becomes the committer, as in a rebase:
// git picks the key by the committer, and forges check one against the other.
std::string write_signed(const Git& repository, const CommitObject& object) {
  const std::string encoding = object.header("encoding");
  std::vector<std::string> arguments = {"-c", "i18n.commitEncoding=" + (encoding.empty() ? "UTF-8" : encoding),
                                        "commit-tree", "-S", object.header("tree")};
  for (const std::string& header : object.headers) {
    if (header.starts_with("parent ")) arguments.insert(arguments.end(), {"-p", header.substr(header.find(' ') + 1)});
  }
  // "NAME <EMAIL> SECONDS ZONE"
  const auto date_of = [](const std::string& person) { return "@" + person.substr(person.rfind("> ") + 2); };
  const std::string author = object.header("author");
  const size_t email = author.find('<') + 1;
  const CommandResult result = repository.attempt(arguments, object.message,
                                                  {{"GIT_AUTHOR_NAME", author.substr(0, email - 1)},
                                                   {"GIT_AUTHOR_EMAIL", author.substr(email, author.find('>') - email)},
                                                   {"GIT_AUTHOR_DATE", date_of(author)},
                                                   {"GIT_COMMITTER_DATE", date_of(object.header("committer"))}});
  if (result.status != 0)
    throw Error("commit.gpgSign is set and git could not sign, so nothing was amended:\n{}", trim(result.err));
  return std::string(trim(result.out));
}

std::string write_unsigned(const Git& repository, CommitObject object, const Commit& old) {
  if (std::erase_if(object.headers, [](const std::string& header) { return header.starts_with("gpgsig"); }) > 0)
    print_warning(fmt::format("{} loses its signature, as commit.gpgSign is not set", old.title()));
  return repository.line({"hash-object", "-t", "commit", "-w", "--stdin"},
                         join(object.headers, "\n") + "\n\n" + object.message);
}

}  // namespace

std::string ref_to_amend(const Git& repository, const Series& series) {
  const std::optional<std::string> ref = repository.branch_ref(series.tip_name);
  if (!ref)
    throw Error("--amend moves the series' tip, so that must be a local branch or HEAD, not '{}'",
                printable(series.tip_name));
  refuse_if_busy(repository, *ref);
  return *ref;
}

Amendment amend_series(const Git& repository, const Series& series, const std::string& ref,
                       const std::map<std::string, NewBlock>& blocks) {
  const bool signs = repository.line({"config", "--type=bool", "--default=false", "commit.gpgSign"}) == "true";
  Amendment amendment;
  std::map<std::string, std::string> new_ids;
  std::string rewritten;
  for (const Commit& commit : series.commits) {
    const CommitObject old(repository.run({"cat-file", "commit", commit.id}));
    CommitObject object = old;
    if (const auto found = blocks.find(commit.id); found != blocks.end()) {
      const NewBlock block = in_encoding(found->second, old.header("encoding"));
      object.message = with_block(old.message, block.text, block.measured);
      if (trim(old.message).empty() && !block.text.empty())
        print_warning(fmt::format("{} gets no block, which would be its subject; give it one", commit.short_id()));
    }
    for (const std::string& parent : commit.parents) {
      if (new_ids.contains(parent))
        std::ranges::replace(object.headers, "parent " + parent, "parent " + new_ids[parent]);
    }
    amendment.messages_changed += object.message != old.message ? 1 : 0;
    if (object.message == old.message && object.headers == old.headers) continue;
    new_ids[commit.id] = signs ? write_signed(repository, object) : write_unsigned(repository, object, commit);
    rewritten += fmt::format("{} {}\n", commit.id, new_ids[commit.id]);
  }
  if (new_ids.empty()) return amendment;

  const Commit& tip = series.commits.back();
  refuse_if_busy(repository, ref);
  if (repository.branch_ref(ref) != ref || repository.commit(ref).id != tip.id)
    throw Error("{} moved while it was measured, so it was not amended; run this again", printable(branch_of(ref)));
  // Before the ref moves, so that no failure leaves the branch without its notes.
  repository.run({"notes", "copy", "--for-rewrite=rebase"}, rewritten);
  amendment.backup_ref = fmt::format("refs/fossilstat/backup/{}/{}", branch_of(ref), tip.short_id());
  repository.run(
      {"update-ref", "-m", "fossilstat series --amend", "--stdin"},
      fmt::format("update {0} {1}\nupdate {2} {3} {1}\n", amendment.backup_ref, tip.id, ref, new_ids.at(tip.id)));
  return amendment;
}

}  // namespace fossilstat::ci
