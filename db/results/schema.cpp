#include "db/results/schema.h"

#include <array>

#include "core/error.h"
#include "db/results/upgrade.h"

namespace fossilstat {
namespace {

constexpr int64_t application_id = 0x46535441;  // "FSTA"

// Step N takes a file from version N to N + 1. A released step never changes: add another.
constexpr std::array<const char*, 2> schema_steps = {
#include "db/results/schema_1.inc"
    ,
#include "db/results/schema_2.inc"
};
constexpr const char* views =
#include "db/results/views.inc"
    ;

// 0 for a file that holds nothing yet.
size_t checked_version(Database& database) {
  const Transaction snapshot(database, Transaction::Kind::Read);
  const std::string& name = database.path().native();
  const int64_t id = database.integer("PRAGMA application_id");
  if (id == 0 && database.integer("SELECT count(*) FROM sqlite_master") == 0) return 0;
  if (id != application_id) {
    throw Error("{} is an SQLite file, but not a fossilstat database; name another file with --db", name);
  }
  const auto version = static_cast<size_t>(database.integer("PRAGMA user_version"));
  if (version > schema_steps.size()) {
    throw Error("{} is from a newer fossilstat (schema version {}; this one reads up to {}): upgrade to open it", name,
                version, schema_steps.size());
  }
  return version;
}

}  // namespace

void prepare_schema(Database& database, bool create) {
  const size_t found = checked_version(database);
  // SQLite takes a file of one byte for an empty one.
  if (found == 0 && std::filesystem::file_size(database.path()) == 1) {
    throw Error("{} is not a fossilstat database; name another file with --db", database.path().native());
  }
  if (found == 0 && !create) throw Error("{} holds no runs yet", database.path().native());
  // A crash of the machine may lose the last commits, but never the file.
  database.execute("PRAGMA synchronous = NORMAL");
  if (found == schema_steps.size()) return;

  if (found == 0) database.execute("PRAGMA auto_vacuum = INCREMENTAL");
  if (found != 0 && database.is_read_only()) {
    database.switch_to_private_copy();
  } else {
    database.use_write_ahead_log();
  }
  // What an upgrade removes must not linger in free pages.
  if (found != 0) database.execute("PRAGMA secure_delete = ON");
  Transaction transaction(database, Transaction::Kind::Write);
  for (size_t version = checked_version(database); version < schema_steps.size(); ++version) {
    database.execute(schema_steps[version]);
    if (version == 1) upgrade_run_records(database);
  }
  database.execute(views);
  database.execute(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, schema_steps.size()));
  transaction.commit();
  if (database.resolved_path().empty()) database.execute("PRAGMA query_only = 1");
}

}  // namespace fossilstat
