#include "db/fossil/route.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "db/fossil/archive.h"
#include "db/fossil/family.h"
#include "db/fossil/steam.h"

namespace fossilstat::fossil {
namespace {

Path real_path_of(const Path& path) {
  std::error_code error;
  const Path real = std::filesystem::canonical(path, error);
  return error ? path : real;
}

std::vector<Path> without_files(std::vector<Path> paths, const std::vector<Path>& unwanted) {
  std::set<Path> seen;
  for (const Path& path : unwanted) seen.insert(real_path_of(path));
  std::erase_if(paths, [&](const Path& path) { return !seen.insert(real_path_of(path)).second; });
  return paths;
}

// `folder` as the user's own path spells it, if that leads through it.
Path as_reached(const Path& folder, const Route& member) {
  std::error_code error;
  for (Path above = member.path.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    if (equivalent(above, folder, error)) return above;
  }
  return folder;
}

Route route_to_game(const Path& captures, const std::vector<Route>& members, std::set<std::string>& problems) {
  Route game{.path = as_reached(captures, members[0]), .name_length = 1};
  for (const Route& member : members) game.files.push_back(member.path);
  game.neighbours = without_files(captures_in(captures), game.files);

  std::vector<Path> folders = {captures, (std::filesystem::absolute(game.path) / "").lexically_normal().parent_path()};
  if (has_steams_name(captures)) {
    game.suffix = "/" + captures.filename().string();
    for (Path& folder : folders) folder = folder.parent_path();
  }
  for (const Path& part : folders[0].parent_path().relative_path()) game.parts.push_back(part);
  game.parts.push_back(name_of_game(folders, problems));
  return game;
}

bool depends_on_neighbours(const Path& file) {
  try {
    return Archive(file).lacks_objects();
  } catch (const Error&) {
    return false;  // whoever opens it will say why
  }
}

// A file that is whole keeps its own name, and so its place in stored runs. One that is not joins its base.
void join_families(std::vector<Route>& routes) {
  Families families;
  std::map<Path, Route*> by_place;
  std::vector<Route*> longest_first;
  longest_first.reserve(routes.size());
  for (Route& route : routes) longest_first.push_back(by_place[route.absolute()] = &route);
  std::ranges::stable_sort(longest_first, std::greater(),
                           [](const Route* route) { return route->parts.back().size(); });

  std::set<const Route*> joined;
  for (Route* route : longest_first) {
    const Family family = families.of(route->path);
    for (const std::vector<Path>& relatives : {family.bases, family.extensions}) {
      route->neighbours.insert(route->neighbours.end(), relatives.begin(), relatives.end());
    }
    if (!route->files.empty()) route->files.insert(route->files.begin(), route->path);
    route->neighbours = without_files(route->neighbours, route->files);

    const auto place_of = [&](const Path& base) { return route->absolute().replace_filename(base.filename()); };
    const auto base = std::ranges::find_if(family.bases, [&](const Path& b) { return by_place.contains(place_of(b)); });
    if (base == family.bases.end() || !depends_on_neighbours(route->path)) continue;
    std::vector<Path>& files = by_place[place_of(*base)]->files;
    if (route->files.empty()) files.push_back(route->path);
    files.insert(files.end(), route->files.begin(), route->files.end());
    std::ranges::sort(files, {}, &Path::filename);
    joined.insert(route);
  }
  std::vector<Route> kept;
  for (Route& route : routes) {
    if (!joined.contains(&route)) kept.push_back(std::move(route));
  }
  routes = std::move(kept);
}

}  // namespace

Path Route::absolute() const { return "/" + join(parts, "/"); }

std::string Route::name() const {
  std::string text = join(std::span(parts).last(name_length), "/");
  if (keeps_suffix) return text + suffix;
  return to_lower(text).ends_with(".foz.zst") ? text.substr(0, text.rfind('.')) : text;
}

std::vector<Route> gather_applications(std::vector<Route> routes, std::set<std::string>& problems) {
  std::ranges::sort(routes, {}, &Route::parts);
  std::map<Path, std::vector<Route>> games;  // by the folder of their captures
  std::vector<Route> gathered;
  for (Route& route : routes) {
    const std::optional<Path> captures = captures_folder_of(route.absolute());
    (captures ? games[*captures] : gathered).push_back(std::move(route));
  }
  join_families(gathered);

  for (auto& [captures, members] : games) {
    // One file is not the game when the user picked it, or when only its name says that it came from Steam.
    if (members.size() == 1 && (members[0].is_named_outright || !has_steams_name(captures))) {
      members[0].neighbours = without_files(captures_in(captures), {members[0].path});
      gathered.push_back(std::move(members[0]));
    } else {
      gathered.push_back(route_to_game(captures, members, problems));
    }
  }
  return gathered;
}

}  // namespace fossilstat::fossil
