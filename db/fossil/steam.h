#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/file.h"

// How Steam lays out its captures:
//
//     steamapps/appmanifest_570.acf
//     steamapps/shadercache/570/mesa_shader_cache_sf/...
//     steamapps/shadercache/570/fozpipelinesv6/steam_pipeline_cache.foz
//     steamapps/shadercache/570/fozpipelinesv6/steam_pipeline_cache_whitelist.foz
//     steamapps/shadercache/570/fozpipelinesv6/steamapprun_pipeline_cache.BUCKET/steamapprun_pipeline_cache.HASH.1.foz
namespace fossilstat::fossil {

// Whether Steam keeps something other than captures under this name: installed games, videos, or a driver's cache.
// `path` is absolute.
bool is_beside_captures(const Path& path, bool is_folder);

// Whether a file is a .foz file in form only, with a time of use or nothing as the payload of each hash.
bool is_list_of_hashes(const Path& file);

// The folder of the game's captures that the file at this absolute path lies in or below, if it is Steam's. That is
// fozpipelinesv6, or a copy of it under another name.
std::optional<Path> captures_folder_of(const Path& file);
bool has_steams_name(const Path& captures_folder);

// False for a file in such a folder that is a list or a driver's cache, or that a game ended before writing to.
bool may_hold_captures(const Path& file);
// All that may, sorted.
std::vector<Path> captures_in(const Path& captures_folder);

// "Dota 2.570" for the folder 570, or "570" when no manifest names it. Reports drop what follows a dot unless it tells
// two applications apart. Links may lead to the folder, so it has several absolute `spellings`; the first is real.
std::string name_of_game(const std::vector<Path>& spellings, std::set<std::string>& problems);

}  // namespace fossilstat::fossil
