#include "db/fossil/find.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "db/fossil/archive_file.h"
#include "db/fossil/family.h"
#include "db/fossil/route.h"
#include "db/fossil/steam.h"
#include "db/fossil/zip.h"

namespace fossilstat {
namespace {

namespace fs = std::filesystem;

using fossil::Route;

// A file that holds hashes and no pipelines is no damage, and no concern of the user's.
bool is_passed_over(const Path& file, const Path& absolute) {
  return fossil::captures_folder_of(absolute) ? !fossil::may_hold_captures(file) : fossil::is_list_of_hashes(file);
}

bool is_archive_in_folder(const Path& file, const Path& absolute) {
  if (fossil::has_foz_name(file))
    return !fossil::is_beside_captures(absolute, false) && !is_passed_over(file, absolute);
  try {
    return to_lower(file.extension().string()) == ".zip" && fossil::is_zipped_capture(file);
  } catch (const Error&) {
    return true;  // it may be one, and opening it will say why we cannot tell
  }
}

// Where an argument lies, whatever the working folder. A link to a file keeps its own name.
Path located(const Path& path, bool is_folder) {
  std::error_code error;
  const Path absolute = fs::absolute(path);
  const Path real =
      is_folder ? fs::canonical(absolute, error) : fs::canonical(absolute.parent_path(), error) / path.filename();
  return error ? absolute : real;
}

class ArchiveSearch {
 public:
  explicit ArchiveSearch(OtherFiles others) : others_(others) {}

  void add_argument(const Path& path) {
    if (std::error_code absent; others_.has_name(path) && exists(path, absent) && !is_directory(path, absent)) {
      const Path folder = located(path, false).parent_path() / "";
      return others_.found->push_back({path, folder, path.filename(), is_symlink(path, absent)});
    }
    std::error_code error;
    const bool is_folder = fs::is_directory(fs::status(path, error));
    if (error) {
      complain(path, error);
      found_.all_readable = false;
    } else if (!is_folder && is_passed_over(path, located(path, false))) {
      passed_over_.insert(
          fmt::format("{}: holds no pipelines; it is a list of hashes, a cache or empty", path.string()));
    } else if (!is_folder) {
      add_route({.path = path, .name_length = 1, .is_named_outright = true}, located(path, false), false);
    } else if (!search_folder(path)) {
      problems_.insert(fmt::format("{}: no archives in this folder", path.string()));
    }
  }

  FoundArchives finish() {
    std::vector<Route> routes;
    routes.reserve(routes_.size());
    for (auto& [real_path, choice] : routes_) routes.push_back(std::move(choice.route));
    routes = gather_applications(std::move(routes), problems_);
    // A shell's * names those files too, so they are worth a word only when there is nothing else.
    if (routes.empty()) problems_.merge(passed_over_);
    while (lengthen_equal_names(routes)) {
    }
    for (const Route& route : routes)
      found_.archives.push_back({route.path, route.name(), route.files, route.neighbours});
    std::ranges::sort(found_.archives, {}, &ArchiveLocation::name);
    found_.problems.assign(problems_.begin(), problems_.end());
    return std::move(found_);
  }

 private:
  struct Choice {
    bool through_link = false;
    Route route;
  };
  struct Folder {
    Path below_root;
    bool through_link = false;
  };

  void complain(const Path& path, std::error_code error) {
    const bool loops = error == std::errc::too_many_symbolic_link_levels;
    const bool dangles = error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
    // A link that leads nowhere hides no archive. Any other failure may.
    if (!loops && !dangles) found_.all_readable = false;
    problems_.insert(fmt::format("cannot read {}: {}", path.string(), loops ? "symlink loop" : error.message()));
  }

  // Of several routes to an archive we prefer one without links, and then the one from the outermost root.
  void add_route(Route route, const Path& absolute, bool through_link) {
    Choice choice{through_link, std::move(route)};
    for (const Path& part : absolute.relative_path()) choice.route.parts.push_back(part);
    choice.route.name_length = std::min(choice.route.name_length, choice.route.parts.size());
    std::error_code error;
    const Path real = fs::canonical(choice.route.path, error);
    const auto [place, is_new] = routes_.try_emplace(error ? absolute : real, choice);
    const auto rank = [](const Choice& c) {
      return std::tuple(c.through_link, SIZE_MAX - c.route.name_length, c.route.parts, c.route.is_named_outright,
                        c.route.path);
    };
    if (!is_new && rank(choice) < rank(place->second)) place->second = std::move(choice);
  }

  std::vector<fs::directory_entry> list(const Path& folder) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator next(folder, error), end; !error && next != end; next.increment(error)) {
      entries.push_back(*next);
    }
    if (error) complain(folder, error);
    std::sort(entries.begin(), entries.end());
    return entries;
  }

  bool take_other(const fs::directory_entry& entry, const Path& root, const Folder& folder) {
    if (!others_.has_name(entry.path())) return false;
    std::error_code error;
    if (!entry.is_regular_file(error)) {
      if (error) complain(entry.path(), error);
      return false;
    }
    others_.found->push_back({entry.path(), root / "", folder.below_root / entry.path().filename(),
                              folder.through_link || entry.is_symlink(error)});
    return true;
  }

  // Linked folders wait until the real ones are done, so that a folder is known by its own name if it has one.
  bool search_folder(const Path& root) {
    const Path absolute_root = located(root, true);
    std::set<Path> visited;
    std::deque<Folder> pending(1);
    bool any = false;
    const auto take = [&](const Path& below, bool through_link) {
      const size_t length = std::distance(below.begin(), below.end());
      add_route({.path = length == 0 ? root : root / below, .name_length = std::max<size_t>(length, 1)},
                length == 0 ? absolute_root : absolute_root / below, through_link);
      any = true;
    };
    while (!pending.empty()) {
      const Folder folder = std::move(pending.front());
      pending.pop_front();
      const Path path = root / folder.below_root;
      if (!visited.insert(located(path, true)).second) continue;

      bool holds_entries = false;
      for (const fs::directory_entry& entry : list(path)) {
        if (take_other(entry, absolute_root, folder)) {
          any = true;
          continue;
        }
        const Path below = folder.below_root / entry.path().filename();
        std::error_code error;
        const bool is_link = entry.is_symlink(error);
        const fs::file_status status = entry.status(error);
        if (error) {
          if (fossil::has_foz_name(below) || error != std::errc::no_such_file_or_directory)
            complain(entry.path(), error);
        } else if (fs::is_directory(status) && fossil::is_beside_captures(absolute_root / below, true)) {
          continue;
        } else if (fs::is_directory(status) && !is_link) {
          pending.push_front({below, folder.through_link});
        } else if (fs::is_directory(status)) {
          if (!leads_back(entry.path())) pending.push_back({below, true});
        } else if (fs::is_regular_file(status) && is_archive_in_folder(entry.path(), absolute_root / below)) {
          take(below, folder.through_link || is_link);
        } else {
          holds_entries = holds_entries || key_of_file_name(below.filename().string());
        }
      }
      if (holds_entries) take(folder.below_root, folder.through_link);
    }
    return any;
  }

  // Whether a link points to a folder that holds it.
  bool leads_back(const Path& link) {
    const Path target = located(link, true);
    const Path home = located(link.parent_path(), true);
    if (std::mismatch(target.begin(), target.end(), home.begin(), home.end()).first != target.end()) return false;
    problems_.insert(fmt::format("{}: symlink loop, not followed", link.string()));
    return true;
  }

  static bool lengthen_equal_names(std::vector<Route>& routes) {
    std::map<std::string, std::vector<Route*>> by_name;
    for (Route& route : routes) by_name[route.name()].push_back(&route);
    bool changed = false;
    for (const auto& [name, namesakes] : by_name) {
      if (namesakes.size() == 1) continue;
      // x.foz and x.foz.zst in one folder, or a game and the folder that it is named after, differ by the suffix alone.
      const bool one_folder = std::ranges::all_of(namesakes, [&, first = namesakes[0]](const Route* route) {
        return std::equal(route->parts.begin(), route->parts.end() - 1, first->parts.begin(), first->parts.end() - 1);
      });
      for (Route* route : namesakes) {
        if (one_folder) {
          changed |= !std::exchange(route->keeps_suffix, true);
        } else if (route->name_length < route->parts.size()) {
          ++route->name_length;
          changed = true;
        }
      }
    }
    return changed;
  }

  OtherFiles others_;
  std::map<Path, Choice> routes_;  // by real path
  std::set<std::string> problems_;
  std::set<std::string> passed_over_;
  FoundArchives found_;
};

}  // namespace

FoundArchives find_archives(std::span<const Path> paths, OtherFiles others) {
  ArchiveSearch search(others);
  for (const Path& path : paths) search.add_argument(path);
  return search.finish();
}

}  // namespace fossilstat
