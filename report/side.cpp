#include "report/side.h"

#include <algorithm>
#include <future>
#include <map>

#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/store.h"
#include "db/tables/tables.h"

namespace fossilstat {
namespace {

bool is_readable_side(const Path& path) {
  std::error_code unknown;
  return std::filesystem::exists(path, unknown) && !std::filesystem::is_directory(path, unknown);
}

ReadTable read_file_side(const Path& file, const Catalogue& catalogue) { return read_tables({&file, 1}, catalogue); }

}  // namespace

bool is_stored_side(const std::string& name, const Path& database) {
  const Path path = name;
  const bool is_file = is_readable_side(path);
  const bool has_database = is_readable_side(database);
  if (is_file && (!has_database || path.has_parent_path() || path.has_extension())) return false;
  if (!has_database)
    throw Error("'{}' is no file, and no run either, as there is no database {}", name, database.native());
  const Store store(database, Store::Access::Read);
  if (store.find(name)) return true;
  if (is_file) return false;
  std::vector<std::string> runs;
  for (const RunInfo& run : store.runs()) runs.push_back(run.name);
  throw Error("'{}' is neither a file nor a run in {}{}", name, database.native(), suggestion(name, runs));
}

std::vector<SharedRun> load_sides(std::span<const std::string> names, const Path& database,
                                  const Catalogue& catalogue) {
  std::vector<std::string> stored;
  std::map<std::string, std::future<ReadTable>> reading;
  for (const std::string& name : names) {
    if (reading.contains(name) || std::ranges::count(stored, name) != 0) continue;
    if (!is_stored_side(name, database)) {
      reading[name] = std::async(std::launch::async, read_file_side, name, std::cref(catalogue));
      continue;
    }
    stored.push_back(name);
    if (is_readable_side(name))
      print_warning(fmt::format("'{0}' is taken as the stored run; write ./{0} for the file", name));
  }
  std::map<std::string, SharedRun> loaded;
  if (!stored.empty()) {
    std::vector<RunTable> tables = Store(database, Store::Access::Read).load_together(stored);
    for (size_t i = 0; i < stored.size(); ++i)
      loaded[stored[i]] = std::make_shared<const RunTable>(std::move(tables[i]));
  }
  std::vector<SharedRun> runs;
  for (const std::string& name : names) {
    SharedRun& run = loaded[name];
    if (!run) {
      ReadTable side = reading[name].get();
      for (const std::string& doubt : side.doubts) print_warning(doubt);
      run = std::make_shared<const RunTable>(std::move(side.table));
    }
    runs.push_back(run);
  }
  warn_of_idle_rows(runs, catalogue);
  return runs;
}

void warn_of_idle_rows(std::span<const SharedRun> runs, const Catalogue& catalogue) {
  std::vector<RunStatistics> statistics;
  statistics.reserve(runs.size());
  for (const SharedRun& run : runs) statistics.push_back({run->info, column_names(*run)});
  for (const std::string& message : catalogue.idle_rows(statistics)) print_warning(message);
}

}  // namespace fossilstat
