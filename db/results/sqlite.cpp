#include "db/results/sqlite.h"

#include <sqlite3.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "core/error.h"
#include "core/interrupt.h"

namespace fossilstat {
namespace {

// SQLite calls back on the thread that steps.
thread_local RowScan* running_scan = nullptr;

// Another process's import or rm can hold the lock for minutes.
int wait_for_lock(void* /*unused*/, int attempts) {
  constexpr int pause_ms = 5;
  constexpr int patience_ms = 15 * 60 * 1000;
  sqlite3_sleep(pause_ms);
  const int limit = pending_interrupt() != 0 ? 5000 : patience_ms;
  return attempts < limit / pause_ms ? 1 : 0;
}

// Reading through a write-ahead log needs files beside the database. Where none can be made and none is there,
// nobody is writing, and SQLite can be told so.
bool is_frozen(const Path& path) {
  return access(path.parent_path().c_str(), W_OK) != 0 && access(path.c_str(), F_OK) == 0 &&
         access((path.native() + "-wal").c_str(), F_OK) != 0;
}

std::string uri_of(const Path& path) {
  const Path absolute = std::filesystem::absolute(path);
  std::string uri = "file://";
  for (const char letter : absolute.native()) {
    uri += letter == '%' || letter == '?' || letter == '#' ? fmt::format("%{:02x}", letter) : std::string(1, letter);
  }
  return is_frozen(absolute) ? uri + "?immutable=1" : uri;
}

}  // namespace

Statement::Statement(Database& database, std::string_view sql) : database_(&database) {
  sqlite3_stmt* handle = nullptr;
  if (sqlite3_prepare_v2(database.handle(), sql.data(), static_cast<int>(sql.size()), &handle, nullptr) != SQLITE_OK) {
    database.fail();
  }
  handle_.reset(handle, sqlite3_finalize);
}

bool Statement::next() {
  const int result = sqlite3_step(handle_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_->fail();
  return result == SQLITE_ROW;
}

void Statement::reset() { sqlite3_reset(handle_.get()); }

bool Statement::is_null(int column) const { return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL; }

int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }

double Statement::real(int column) const { return sqlite3_column_double(handle_.get(), column); }

std::string_view Statement::bytes(int column) const {
  const void* data = sqlite3_column_blob(handle_.get(), column);
  if (data == nullptr) return "";
  return {static_cast<const char*>(data), static_cast<size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

void Statement::bind_integer(int index, int64_t value) {
  if (sqlite3_bind_int64(handle_.get(), index, value) != SQLITE_OK) database_->fail();
}

void Statement::bind(int index, double value) {
  if (sqlite3_bind_double(handle_.get(), index, value) != SQLITE_OK) database_->fail();
}

void Statement::bind(int index, std::string_view text) {
  const char* data = text.empty() ? "" : text.data();
  if (sqlite3_bind_text64(handle_.get(), index, data, text.size(), SQLITE_TRANSIENT, SQLITE_UTF8) != SQLITE_OK) {
    database_->fail();
  }
}

void Statement::bind(int index, Blob blob) {
  const char* data = blob.bytes.empty() ? "" : blob.bytes.data();
  if (sqlite3_bind_blob64(handle_.get(), index, data, blob.bytes.size(), SQLITE_TRANSIENT) != SQLITE_OK) {
    database_->fail();
  }
}

int64_t RowValues::integer(int column) const { return sqlite3_value_int64(values[column]); }

std::string_view RowValues::bytes(int column) const {
  const void* data = sqlite3_value_blob(values[column]);
  if (data == nullptr) return "";
  return {static_cast<const char*>(data), static_cast<size_t>(sqlite3_value_bytes(values[column]))};
}

RowScan::RowScan(Database& database, std::string_view columns, std::string_view source,
                 std::function<void(const RowValues&)> take)
    : statement_(database, fmt::format("SELECT take_row({}) FROM {}", columns, source)), take_(std::move(take)) {}

void RowScan::prepare(Database& database) {
  const auto take_row = [](sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    try {
      running_scan->take_({values});
    } catch (...) {
      running_scan->failure_ = std::current_exception();
      sqlite3_result_error_code(context, SQLITE_ABORT);
    }
  };
  const auto finish = [](sqlite3_context* /*context*/) {};
  if (sqlite3_create_function(database.handle(), "take_row", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, nullptr, nullptr,
                              take_row, finish) != SQLITE_OK) {
    database.fail();
  }
}

void RowScan::step() {
  running_scan = this;
  try {
    statement_.next();
  } catch (const Error&) {
    std::rethrow_exception(failure_ ? std::exchange(failure_, nullptr) : std::current_exception());
  }
  statement_.reset();
}

Database::Database(Path path, bool create) : path_(std::move(path)) {
  sqlite3* handle = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  const int result = sqlite3_open_v2(uri_of(path_).c_str(), &handle, flags, nullptr);
  handle_.reset(handle, sqlite3_close_v2);
  if (result != SQLITE_OK) fail();
  sqlite3_busy_handler(handle, wait_for_lock, nullptr);
  RowScan::prepare(*this);
}

void Database::execute(const std::string& sql) {
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

int64_t Database::last_id() const { return sqlite3_last_insert_rowid(handle()); }

bool Database::in_transaction() const { return sqlite3_get_autocommit(handle()) == 0; }

Path Database::resolved_path() const { return sqlite3_db_filename(handle(), "main"); }

bool Database::has_moved() const {
  int moved = 0;
  return sqlite3_file_control(handle(), "main", SQLITE_FCNTL_HAS_MOVED, &moved) != SQLITE_OK || moved != 0;
}

void Database::never_wait() { sqlite3_busy_handler(handle(), nullptr, nullptr); }

void Database::use_write_ahead_log() {
  // This change takes a lock without asking the busy handler.
  for (int attempts = 0;; ++attempts) {
    const int result = sqlite3_exec(handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (result == SQLITE_OK) return;
    if (result != SQLITE_BUSY || wait_for_lock(nullptr, attempts) == 0) fail();
  }
}

bool Database::is_read_only() const { return sqlite3_db_readonly(handle(), "main") == 1; }

void Database::switch_to_private_copy() {
  const std::shared_ptr<sqlite3> original = handle_;
  sqlite3* copy = nullptr;
  const int opened = sqlite3_open_v2("", &copy, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(copy, sqlite3_close_v2);
  sqlite3_backup* backup = opened == SQLITE_OK ? sqlite3_backup_init(copy, "main", original.get(), "main") : nullptr;
  if (backup == nullptr) fail();
  const int copied = sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK || copied != SQLITE_DONE) fail();
  RowScan::prepare(*this);
}

void Database::fail() const {
  const std::string& name = path_.native();
  const int system_error = sqlite3_system_errno(handle());
  const std::string cause =
      system_error != 0 ? std::generic_category().message(system_error) : std::string(sqlite3_errmsg(handle()));
  switch (sqlite3_errcode(handle())) {
    case SQLITE_NOTADB: throw Error("{} is not a fossilstat database; name another file with --db", name);
    case SQLITE_FULL:
      throw Error("{}: the disk is full. What was stored is intact: free some space and try again", name);
    case SQLITE_IOERR: throw Error("{}: cannot read or write it ({}); is the disk full?", name, cause);
    case SQLITE_READONLY: throw Error("{}: it or its folder is read-only; name another file with --db", name);
    case SQLITE_CANTOPEN: throw Error("{}: cannot open it ({}); is its folder missing or read-only?", name, cause);
    case SQLITE_BUSY: throw Error("{}: another process keeps it locked", name);
    case SQLITE_CORRUPT: damaged(sqlite3_errmsg(handle()));
    default: throw Error("{}: {}", name, sqlite3_errmsg(handle()));
  }
}

void Database::damaged(std::string_view what) const { throw Error("{} is damaged: {}", path_.native(), what); }

Transaction::Transaction(Database& database, Kind kind) : database_(database), outermost_(!database.in_transaction()) {
  if (outermost_) database.execute(kind == Kind::Write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  if (outermost_ && database_.in_transaction()) sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() {
  if (outermost_) database_.execute("COMMIT");
  outermost_ = false;
}

}  // namespace fossilstat
