#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

namespace fossilstat {

class Database;

// Bytes to bind as a blob rather than as text.
struct Blob {
  std::string_view bytes;
};

// A prepared statement. Values are always bound, never spliced into its text.
class Statement {
 public:
  Statement(Database& database, std::string_view sql);

  // Starts it over with these values for ?1, ?2 ...
  template <class... Values>
  Statement& with(const Values&... values) {
    reset();
    [[maybe_unused]] int index = 0;
    (bind(++index, values), ...);
    return *this;
  }
  template <class... Values>
  void run(const Values&... values) {
    with(values...).next();
    reset();
  }
  // The first column of the first row.
  template <class... Values>
  std::optional<int64_t> first_integer(const Values&... values) {
    const std::optional<int64_t> result = with(values...).next() ? std::optional(integer(0)) : std::nullopt;
    reset();
    return result;
  }

  // Steps to the next row, if there is one. Views into the last row end here.
  bool next();
  void reset();
  bool is_null(int column) const;
  int64_t integer(int column) const;
  double real(int column) const;
  std::string_view bytes(int column) const;  // of text or a blob; empty for null
  std::string text(int column) const { return std::string(bytes(column)); }

 private:
  void bind(int index, std::integral auto value) { bind_integer(index, static_cast<int64_t>(value)); }
  void bind(int index, double value);
  void bind(int index, std::string_view text);
  void bind(int index, Blob blob);
  void bind_integer(int index, int64_t value);

  Database* database_;
  std::shared_ptr<sqlite3_stmt> handle_;
};

// A row in a RowScan.
struct RowValues {
  sqlite3_value** values;

  int64_t integer(int column) const;
  std::string_view bytes(int column) const;
};

// Selects `columns` from `source`, and has SQLite call `take` with each row. For short rows that is much quicker than
// stepping a Statement. `take` may run statements, but no other scan.
class RowScan {
 public:
  RowScan(Database& database, std::string_view columns, std::string_view source,
          std::function<void(const RowValues&)> take);

  // With these values for ?1, ?2 ... What `take` throws ends the scan and comes out here.
  void run(const auto&... values) {
    statement_.with(values...);
    step();
  }
  // Adds the SQL function that scans call.
  static void prepare(Database& database);

 private:
  void step();

  Statement statement_;
  std::function<void(const RowValues&)> take_;
  std::exception_ptr failure_;
};

// A connection. Each failure is an Error that names the file and what the user can do.
class Database {
 public:
  Database(Path path, bool create);

  const Path& path() const { return path_; }
  void execute(const std::string& sql);
  int64_t integer(std::string_view sql) { return Statement(*this, sql).first_integer().value_or(0); }
  int64_t last_id() const;
  bool in_transaction() const;
  // With its links followed as they stood when it was opened.
  Path resolved_path() const;
  // Whether that path no longer leads to the file that is open.
  bool has_moved() const;
  // Makes a lock that another connection holds an Error at once.
  void never_wait();
  void use_write_ahead_log();
  bool is_read_only() const;
  // Goes on with a nameless copy, which lasts as long as the connection.
  void switch_to_private_copy();

  [[noreturn]] void fail() const;
  // The file's content contradicts itself.
  [[noreturn]] void damaged(std::string_view what) const;
  sqlite3* handle() const { return handle_.get(); }

 private:
  Path path_;
  std::shared_ptr<sqlite3> handle_;
};

// Rolls back unless committed. A read sees one state of the file throughout. Inside another one, it does nothing.
class Transaction {
 public:
  enum class Kind : uint8_t { Read, Write };

  Transaction(Database& database, Kind kind);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
  bool outermost_;
};

}  // namespace fossilstat
