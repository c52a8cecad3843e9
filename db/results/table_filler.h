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
      : id(row.integer(0)),
        archive(row.integer(1)),
        hash(row.integer(2)),
        kind(row.integer(3)),
        shaders(row.bytes(4)) {}
  int64_t repeat() const { return kind >> 6; }

  int64_t id, archive, hash, kind;
  std::string_view shaders;
};

// Some or all of a run's results.
struct FilledTable {
  RunTable table;
  std::vector<int64_t> results;                // the id of each pipeline's, where wanted
  std::set<std::vector<Shape::Field>> shapes;  // of its shaders

  void reserve(size_t pipelines, size_t shaders);
  void append(const FilledTable& other);
  // Rows lie in the order in which workers happened to finish, which must not show in the order of columns.
  void order_columns(std::vector<std::string> first_names);
};

// What a connection needs to decode rows. It must not outlive its transaction.
struct Decoding {
  explicit Decoding(Database& from);

  Database& database;
  InternedTexts archives;
  ShaderCodec codec;
  Statement read_reason;
};

// Decodes result rows straight into the columns of tables, once however many tables take a row.
class TableFiller {
 public:
  TableFiller(Decoding& decoding, std::span<FilledTable> tables)
      : decoding_(decoding), tables_(tables), archive_indices_(tables.size()) {}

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

  Layout& layout_of(int64_t shape_id);
  void find_place(const Shape& shape, size_t taker, Place& place);
  void add_pipeline(const ResultRow& row, size_t taker);
  void add_shader(NumberCursor& cursor, std::span<const size_t> takers);

  Decoding& decoding_;
  std::span<FilledTable> tables_;
  std::map<int64_t, Layout> layouts_;
  std::vector<std::unordered_map<int64_t, uint32_t>> archive_indices_;  // by table, from the archive's id
  // The shader in hand: the first if all its values are unsigned, or else the second.
  std::vector<uint64_t> numbers_;
  std::vector<Value> values_;
};

}  // namespace fossilstat
