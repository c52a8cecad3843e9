#include "compiler/search_paths.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>

#include "core/text.h"

namespace fossilstat {

std::string value_in(const Environment& environment, const std::string& variable) {
  const auto found = environment.find(variable);
  return found == environment.end() ? std::string() : found->second;
}

std::vector<Path> paths_in(const Environment& environment, const std::string& variable, std::string_view otherwise) {
  const std::string value = value_in(environment, variable);
  std::vector<Path> paths;
  for (const std::string_view entry : split(value.empty() ? otherwise : value, ':')) {
    if (!entry.empty()) paths.emplace_back(entry);
  }
  return paths;
}

void append_to_list(Environment& environment, const std::string& variable, std::string_view entry, char separator) {
  std::string& list = environment[variable];
  if (std::ranges::count(split(list, separator), entry) != 0) return;
  if (!list.empty()) list += separator;
  list += entry;
}

std::vector<Path> library_folders(const Path& prefix) {
  utsname system{};
  uname(&system);
  return {prefix / "lib" / fmt::format("{}-linux-gnu", system.machine), prefix / "lib64", prefix / "lib"};
}

std::optional<Path> find_in_folders(const std::vector<Path>& folders, const Path& name) {
  for (const Path& folder : folders) {
    std::error_code absent;
    if (is_regular_file(folder / name, absent)) return absolute(folder / name).lexically_normal();
  }
  return std::nullopt;
}

}  // namespace fossilstat
