#pragma once

#include <map>
#include <set>

#include "core/run_table.h"
#include "db/results/shader_codec.h"

namespace fossilstat {

// What a report needs of a row of `result`. Each further column would cost it a few percent.
struct ResultRow {
  static constexpr std::string_view columns = "id, archive, hash, (repeat << 6) | (status << 3) | type, shaders";

  // From a Statement or RowValues that selects `columns`.
  explicit ResultRow(const auto& row)
      : id(row.integer(0)), archive(row.integer(1)), hash(row.integer(2)), kind(row.integer(3)), shaders(row.bytes(4)) {}
  int64_t repeat() const { return kind >> 6; }

  int64_t id, archive, hash, kind;
  std::string_view shaders;
};

// Some or all of a run's results.
struct FilledTable {
  RunTable table;
  std::vector<int64_t> results;                // by pipeline
  std::set<std::vector<Shape::Field>> shapes;  // of its shaders

  void append(const FilledTable& other);
  // Rows lie in the order in which workers happened to finish, which must not show in the order of columns.
  void order_columns(std::vector<std::string> first_names);
};

// Decodes result rows straight into the columns of tables, once however many tables take a row.
class TableFiller {
 public:
  // The room that a table has for shaders is what each of its columns gets.
  TableFiller(Database& database, std::span<FilledTable> tables);

  // `takers` are indices of tables.
  void add(const ResultRow& row, std::span<const size_t> takers);

 private:
  // Where a shape's values go in one table.
  struct Place {
    bool is_known = false;
    uint32_t executable = 0;
    std::vector<size_t> columns;
  };
  struct Layout {
    const Shape* shape = nullptr;
    bool all_unsigned = true;
    std::vector<Place> places;  // by table
  };
  struct LastArchive {
    int64_t id = -1;
    uint32_t index = 0;
  };

  Layout& layout_of(int64_t shape_id);
  void find_place(const Shape& shape, size_t taker, Place& place);
  void add_pipeline(const ResultRow& row, size_t taker);
  void add_shader(NumberCursor& cursor, std::span<const size_t> takers);

  Database& database_;
  std::span<FilledTable> tables_;
  InternedTexts archives_;
  ShaderCodec codec_;
  Statement read_reason_;
  std::map<int64_t, Layout> layouts_;
  std::vector<LastArchive> last_archives_;  // by table
  // The shader in hand: the first if all its values are unsigned, or else the second.
  std::vector<uint64_t> numbers_;
  std::vector<Value> values_;
};

}  // namespace fossilstat
