#include "db/fossil/steam.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.h"
#include "core/text.h"
#include "db/fossil/entry.h"
#include "db/fossil/family.h"
#include "db/fossil/manifest.h"
#include "db/fossil/spool.h"

namespace fossilstat::fossil {
namespace {

namespace fs = std::filesystem;

std::string lower_name_of(const Path& path) { return to_lower(path.filename().string()); }

// Such as steam_pipeline_cache.foz, or the folder steamapprun_pipeline_cache.5a1b2c3d4e5f6071.
bool is_named_as_steams_capture(const Path& path) {
  const std::string name = lower_name_of(path);
  const std::vector<std::string_view> parts = split(name, '.');
  constexpr std::array starts = {"steam_pipeline_cache", "steamapp_pipeline_cache", "steamapprun_pipeline_cache"};
  return parts.size() > 1 && std::ranges::count(starts, parts[0]) > 0 &&
         std::all_of(parts.begin() + 1, parts.end(), [](std::string_view part) {
           return part == "foz" || part == "zst" || parse_number<uint64_t>(part, 16);
         });
}

// The headers of the first entries, for as long as each has a payload of at most a time stamp, and then one more.
// Absent when the file cannot be read or is no plain archive, which opening it will report.
std::optional<std::vector<ParsedHeader>> first_headers(const Path& file) {
  constexpr size_t enough = 16 * (entry_header_size + sizeof(uint64_t));
  std::string start;
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return std::nullopt;
  try {
    start = read_at(open_for_reading(file), 0, archive_header_size + enough, file.native());
  } catch (const Error&) {
    return std::nullopt;
  }
  if (start.empty()) return std::vector<ParsedHeader>();
  if (!start.starts_with(archive_magic)) return std::nullopt;
  std::vector<ParsedHeader> headers;
  for (size_t at = archive_header_size; at + entry_header_size <= start.size();) {
    headers.push_back(parse_entry_header(std::string_view(start).substr(at)));
    at += entry_header_size + headers.back().header.stored_size;
  }
  if (headers.empty() && start.size() != archive_header_size) return std::nullopt;
  return headers;
}

bool is_bare_hash(const ParsedHeader& parsed) {
  const EntryHeader& header = parsed.header;
  return parsed.meaning == ParsedHeader::Meaning::Entry && header.stored_size == header.size &&
         (header.size == 0 || header.size == sizeof(uint64_t));
}

// Slashes would read as folders and dots as extensions. Control characters would break lines.
std::string as_part_of_name(std::string title) {
  for (char& character : title) {
    if (character == '/' || character == '\\' || character == '.') character = '_';
    if (std::iscntrl(static_cast<unsigned char>(character)) != 0) character = ' ';
  }
  return title;
}

std::optional<std::string> title_in(const Path& manifest, std::string& cause) {
  constexpr size_t most_bytes = 1 << 20;
  constexpr size_t longest_title = 512;
  try {
    const auto title = game_in_manifest(read_at(open_for_reading(manifest), 0, most_bytes, manifest.native()));
    if (title && title->size() <= longest_title) return as_part_of_name(*title);
    cause = fmt::format("{}: not UTF-8 text with a game's \"name\" in it", manifest.string());
  } catch (const Error& error) {
    cause = error.what();
  }
  return std::nullopt;
}

}  // namespace

bool is_beside_captures(const Path& path, bool is_folder) {
  const std::string name = lower_name_of(path);
  if (!is_folder) return name == "transcoded_video.foz" || name == "transcoded_audio.foz";
  constexpr std::array caches = {
      "mesa_shader_cache", "mesa_shader_cache_db", "mesa_shader_cache_sf", "radv_builtin_shaders", "nvidiav1",
      "fozmediav1"};
  if (std::ranges::count(caches, name) > 0) return true;

  // These hold terabytes, and Wine's links to the root folder.
  constexpr std::array installed = {"common", "compatdata", "downloading", "sourcemods", "temp", "workshop"};
  if (std::ranges::count(installed, name) == 0) return false;
  std::error_code absent;
  const Path library = path.parent_path();
  if (lower_name_of(library) == "steamapps") return true;
  if (!fs::is_directory(library / "shadercache", absent)) return false;
  for (fs::directory_iterator next(library, absent), end; !absent && next != end; next.increment(absent)) {
    if (lower_name_of(next->path()).starts_with("appmanifest_")) return true;
  }
  return false;
}

bool is_list_of_hashes(const Path& file) {
  const auto headers = first_headers(file);
  return headers && !headers->empty() && std::ranges::all_of(*headers, is_bare_hash);
}

bool has_steams_name(const Path& captures_folder) { return lower_name_of(captures_folder) == "fozpipelinesv6"; }

std::optional<Path> captures_folder_of(const Path& file) {
  if (!has_foz_name(file)) return std::nullopt;
  const Path folder = file.parent_path();
  for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (has_steams_name(above)) return above;
  }
  if (is_named_as_steams_capture(folder)) return folder.parent_path();
  return is_named_as_steams_capture(file) ? std::optional(folder) : std::nullopt;
}

bool may_hold_captures(const Path& file) {
  const auto headers = first_headers(file);
  if (!headers) return true;
  // One damaged name must not pass a capture off as a cache, which is named by 40 digits of hash throughout.
  const bool is_cache = !headers->empty() && !is_named_as_steams_capture(file) &&
                        headers->front().meaning == ParsedHeader::Meaning::Foreign;
  return !is_cache && !std::ranges::all_of(*headers, is_bare_hash);
}

std::vector<Path> captures_in(const Path& captures_folder) {
  std::vector<Path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator next(captures_folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && next != end; next.increment(error)) {
    const Path& path = next->path();
    if (!has_steams_name(captures_folder) && !is_named_as_steams_capture(path)) next.disable_recursion_pending();
    std::error_code dangles;
    if (next->is_regular_file(dangles) && captures_folder_of(path) == captures_folder && may_hold_captures(path)) {
      files.push_back(path);
    }
  }
  std::ranges::sort(files);
  return files;
}

std::string name_of_game(const std::vector<Path>& spellings, std::set<std::string>& problems) {
  std::string fallback = spellings.at(0).filename();
  for (const Path& folder : spellings) {
    const std::string id = folder.filename();
    // Steam has it two folders up. Someone who copies one game may put it nearer.
    for (const Path& home : {folder.parent_path().parent_path(), folder.parent_path(), folder}) {
      const Path manifest = home / fmt::format("appmanifest_{}.acf", id);
      std::error_code absent;
      if (!fs::is_regular_file(manifest, absent)) continue;
      std::string cause;
      if (const auto title = title_in(manifest, cause)) return fmt::format("{}.{}", *title, id);
      problems.insert(fmt::format("{}; the application is named {}", cause, fallback));
      return fallback;
    }
  }
  return fallback;
}

}  // namespace fossilstat::fossil
