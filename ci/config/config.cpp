#include "ci/config/config.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "ci/config/toml_table.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

Path resolve_config_path(const Path& folder, const std::string& text) {
  if (text.empty()) return {};
  const char* home = std::getenv("HOME");
  if (text.starts_with("~/") && home != nullptr) return Path(home) / text.substr(2);
  return (folder / text).lexically_normal();
}

std::map<std::string, std::string> read_variables(const TomlTable& parent) {
  std::map<std::string, std::string> variables;
  const std::optional<TomlTable> table = parent.table("env");
  if (!table) return variables;
  for (const std::string& name : table->keys()) {
    if (name.empty() || name.find('=') != std::string::npos) table->fail(name, "is no name for a variable");
    variables[name] = *table->scalar(name);
  }
  return variables;
}

BuildRecipe read_recipe(const TomlTable& table, const Path& folder) {
  table.allow_only({"repository", "folder", "configure", "command", "env", "icd", "worker", "preload"});
  BuildRecipe recipe{
      .repository = resolve_config_path(folder, table.text("repository").value_or("")),
      .folder = resolve_config_path(folder, table.text("folder").value_or("")),
      .configure = table.text_lists("configure"),
      .commands = table.text_lists("command"),
      .environment = read_variables(table),
      .icd = table.text("icd").value_or(""),
      .worker = table.text("worker").value_or(""),
      .preloads = table.texts("preload"),
  };
  if (recipe.commands.empty()) table.fail("command", "is needed in [build]: the words that build a checkout");
  if (recipe.icd.empty() && recipe.worker.empty()) {
    throw Error("{}: [build] must say where the built compiler is, with 'icd' or 'worker'", table.place());
  }
  return recipe;
}

// The file names programs to run, so one that another user left in a folder such as /tmp must not be obeyed.
void refuse_strangers_config(const Path& file) {
  struct stat of_file {};
  struct stat of_folder {};
  if (lstat(file.c_str(), &of_file) != 0 || stat(file.parent_path().c_str(), &of_folder) != 0) return;
  if ((of_folder.st_mode & S_ISVTX) != 0 && of_file.st_uid != geteuid() && of_file.st_uid != 0) {
    throw Error("{} belongs to another user; set FOSSILSTAT_CONFIG to it to use it, or to 'none'", file.string());
  }
}

}  // namespace

bool BuildRecipe::reaches(const CompilerSettings& settings) const {
  if (!worker.empty() || settings.compiler.empty()) return true;
  const CompilerRow& row = compiler_for(settings);
  const auto is_anothers = [&](const CompilerRow& other) {
    const bool named = !other.manifest.empty() && Path(icd).filename().native().starts_with(other.manifest);
    return named && (row.api != other.api || (!row.manifest.empty() && row.manifest != other.manifest));
  };
  return row.api != Api::Builtin && std::ranges::none_of(compiler_rows(), is_anothers);
}

Config read_config(const Path& file) {
  const TomlTable table = TomlTable::read(file);
  table.allow_only({"corpus", "db", "policy", "catalogue", "compiler", "gpu", "icd", "preload", "env", "disable",
                    "worker", "jobs", "timeout", "memory-limit", "build"});
  Config config;
  config.file = std::filesystem::absolute(file).lexically_normal();
  const Path folder = config.file.parent_path();
  const auto path_at = [&](std::string_view key) { return resolve_config_path(folder, table.text(key).value_or("")); };

  for (const std::string& text : table.texts("corpus")) config.corpus.push_back(resolve_config_path(folder, text));
  config.database = path_at("db");
  config.policy = path_at("policy");
  config.catalogue = path_at("catalogue");

  for (const std::string& gpu : table.texts("gpu")) config.gpus.push_back(to_lower(trim(gpu)));
  config.compiler.compiler = to_lower(trim(table.text("compiler").value_or("")));
  config.compiler.gpu = config.gpus.empty() ? "" : config.gpus.front();
  config.compiler.icd = path_at("icd");
  config.compiler.worker = path_at("worker");
  for (const std::string& library : table.texts("preload")) {
    // The dynamic loader looks for a bare name by itself.
    const bool bare = library.find('/') == std::string::npos;
    config.compiler.preloads.push_back(bare ? library : resolve_config_path(folder, library).string());
  }
  config.compiler.environment = read_variables(table);
  config.compiler.disabled_passes = table.texts("disable");

  config.jobs = table.integer("jobs", 1, 4096);
  config.timeout_seconds = table.number("timeout", 0.001, 1e6);
  config.memory_limit = table.scalar("memory-limit").value_or("");
  if (const std::optional<TomlTable> build = table.table("build")) config.build = read_recipe(*build, folder);
  return config;
}

Config find_config(const Path& folder) {
  if (const char* named = std::getenv("FOSSILSTAT_CONFIG"); named != nullptr && *named != '\0') {
    return std::string_view(named) == "none" ? Config() : read_config(named);
  }
  for (Path place = std::filesystem::absolute(folder);; place = place.parent_path()) {
    const Path file = place / "fossilstat.toml";
    if (std::error_code unreadable; std::filesystem::exists(file, unreadable)) {
      refuse_strangers_config(file);
      return read_config(file);
    }
    if (!place.has_relative_path()) return {};
  }
}

}  // namespace fossilstat::ci
