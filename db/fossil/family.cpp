#include "db/fossil/family.h"

#include <algorithm>

#include "core/text.h"

namespace fossilstat::fossil {
namespace {

// Less a counter, and then less a hash.
std::vector<std::string> base_stems(std::string stem) {
  constexpr size_t hash_digits = 16;
  std::vector<std::string> stems;
  for (const bool is_hash : {false, true}) {
    const size_t dot = stem.rfind('.');
    if (dot == std::string::npos) break;
    const std::string last = stem.substr(dot + 1);
    if ((last.size() == hash_digits) != is_hash || !parse_number<uint64_t>(last, is_hash ? 16 : 10)) continue;
    stem.resize(dot);
    stems.push_back(stem);
  }
  return stems;
}

std::map<Path, Family> families_in(const Path& folder) {
  std::vector<std::pair<std::string, Path>> files;  // stems and names
  std::error_code error;
  for (std::filesystem::directory_iterator next(folder, error), end; !error && next != end; next.increment(error)) {
    const std::string name = next->path().filename();
    std::error_code dangles;
    if (!has_foz_name(name) || !next->is_regular_file(dangles)) continue;
    files.emplace_back(name.substr(0, to_lower(name).rfind(".foz")), name);
  }
  std::ranges::sort(files);
  std::map<Path, Family> families;
  for (const auto& [stem, name] : files) {
    for (const std::string& base_stem : base_stems(stem)) {
      const auto base = std::ranges::lower_bound(files, std::pair(base_stem, Path()));
      if (base == files.end() || base->first != base_stem) continue;
      families[name].bases.push_back(base->second);
      families[base->second].extensions.push_back(name);
    }
  }
  return families;
}

}  // namespace

bool has_foz_name(const Path& path) {
  const std::string name = to_lower(path.filename().string());
  return name.ends_with(".foz") || name.ends_with(".foz.zst");
}

Family Families::of(const Path& file) {
  const Path folder = file.parent_path();
  const auto [place, is_new] = folders_.try_emplace(folder);
  if (is_new) place->second = families_in(folder.empty() ? "." : folder);
  const auto found = place->second.find(file.filename());
  if (found == place->second.end()) return {};
  Family family = found->second;
  for (Path& base : family.bases) base = folder / base;
  for (Path& extension : family.extensions) extension = folder / extension;
  return family;
}

}  // namespace fossilstat::fossil
