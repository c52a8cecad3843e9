#include "core/tests/support.h"

#include <cstdlib>

#include "core/error.h"

namespace fossilstat {

Path source_folder() { return SOURCE_FOLDER; }

Path build_folder() {
  for (Path folder = program_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / "meson-info")) return folder;
  }
  throw Error("{} is not inside a build folder", program_path().native());
}

Path reference_folder() {
  const char* folder = std::getenv("FOSSILSTAT_REFERENCE");
  return folder != nullptr ? source_folder() / folder : source_folder().parent_path() / "shared";
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

CommandResult run_fossilstat(const Path& folder, std::vector<std::string> arguments, Environment environment) {
  arguments.insert(arguments.begin(), build_folder() / "fossilstat");
  environment.emplace("FOSSILSTAT_DB", "");
  environment.emplace("FOSSILSTAT_CACHE", build_folder() / "test-cache");
  return run_command({.arguments = std::move(arguments), .folder = folder, .environment = std::move(environment)});
}

}  // namespace fossilstat
