#include "db/results/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "db/results/members.h"
#include "db/results/shader_codec.h"

namespace fossilstat {
namespace {

// What TableFiller::add reads. Each further column would cost a report a few percent.
constexpr std::string_view select_result =
    "SELECT archive, hash, (repeat << 6) | (status << 3) | type, shaders, result.id FROM ";

// Decodes result rows straight into a table's columns.
class TableFiller {
 public:
  TableFiller(Database& database, RunTable& table)
      : database_(database),
        table_(table),
        archives_(database, "archive", "name"),
        codec_(database),
        read_reason_(database, "SELECT reason FROM result WHERE id = ?") {}

  void add(const Statement& row) { add(row, row.integer(2)); }

  void add(const Statement& row, int64_t kind) {
    const auto pipeline = static_cast<uint32_t>(table_.pipelines.size());
    const auto first_shader = static_cast<uint32_t>(table_.shaders.size());
    for (NumberCursor cursor(database_, row.bytes(3)); cursor.more();) add_shader(pipeline, cursor);

    PipelineRow added{.hash = static_cast<uint64_t>(row.integer(1)),
                      .archive = archive_index(row.integer(0)),
                      .first_shader = first_shader,
                      .shader_count = static_cast<uint32_t>(table_.shaders.size()) - first_shader};
    added.type = static_cast<PipelineType>(kind & 7);
    added.status = static_cast<Status>(kind >> 3 & 7);
    if (added.type > PipelineType::RayTracing || added.status > Status::TimedOut)
      database_.damaged("a result has an unknown outcome");
    if (added.status != Status::Compiled) {
      const int64_t reason = read_reason_.first_integer(row.integer(4)).value_or(0);
      added.reason = table_.reasons.intern(reason == 0 ? "" : codec_.phrases().text_of(reason));
    }
    table_.pipelines.push_back(added);
  }

  // Rows lie in the order in which workers happened to finish, which must not show in the order of columns.
  void order_columns(std::vector<std::string> names) {
    std::vector<const Shape*> shapes;
    shapes.reserve(places_.size());
    for (const auto& [id, place] : places_) shapes.push_back(place.shape);
    std::ranges::sort(shapes, [](const Shape* a, const Shape* b) {
      return a->fields.size() != b->fields.size() ? a->fields.size() > b->fields.size() : a->fields < b->fields;
    });
    for (const std::string& name : names) table_.column_index(name);
    for (const Shape* shape : shapes) {
      for (const Shape::Field& field : shape->fields) names.push_back(field.name);
    }
    std::ranges::sort(table_.columns, {},
                      [&](const Column& column) { return std::ranges::find(names, column.name()); });
  }

 private:
  // Where a shape's values go.
  struct Place {
    const Shape* shape = nullptr;
    uint32_t executable = 0;
    std::vector<size_t> columns;
    bool all_unsigned = true;
  };

  [[gnu::noinline]] const Place& place_of(int64_t shape_id) {
    Place& place = places_[shape_id];
    if (place.shape != nullptr) return place;
    place.shape = &codec_.shape(shape_id);
    place.executable = table_.executables.intern(place.shape->executable);
    for (const Shape::Field& field : place.shape->fields) {
      place.all_unsigned &= field.type == ValueType::Unsigned;
      place.columns.push_back(table_.column_index(field.name));
      table_.columns[place.columns.back()].reserve(table_.info.shader_count);
    }
    return place;
  }

  [[gnu::flatten]] void add_shader(uint32_t pipeline, NumberCursor& cursor) {
    const Place& place = place_of(static_cast<int64_t>(cursor.integer()));
    const size_t row = table_.shaders.size();
    if (place.all_unsigned) {
      Column* const columns = table_.columns.data();
      cursor.integers(place.columns, [=](size_t column, uint64_t value) { columns[column].set_unsigned(row, value); });
    } else {
      for (size_t i = 0; i < place.columns.size(); ++i) {
        table_.columns[place.columns[i]].set(row, codec_.read_value(cursor, place.shape->fields[i].type));
      }
    }
    table_.shaders.push_back({pipeline, place.executable, place.shape->subgroup_size});
  }

  uint32_t archive_index(int64_t id) {
    if (id == last_archive_.first) return last_archive_.second;
    last_archive_ = {id, table_.archives.intern(archives_.text_of(id))};
    return last_archive_.second;
  }

  Database& database_;
  RunTable& table_;
  InternedTexts archives_;
  ShaderCodec codec_;
  Statement read_reason_;
  std::map<int64_t, Place> places_;
  std::pair<int64_t, uint32_t> last_archive_{-1, 0};  // its id, and its index in the table
};

// `ids` has the result of each of the table's pipelines.
void add_durations(RunTable& table, std::span<const int64_t> ids, const std::vector<Member>& members) {
  Outcome timing;
  for (size_t i = 0; i < ids.size(); ++i) {
    timing.shaders.resize(table.pipelines[i].shader_count);
    unpack_timing(std::ranges::lower_bound(members, ids[i], {}, &Member::result)->timing, timing);
    table.wall_ns.push_back(timing.wall_ns);
    table.pipeline_ns.push_back(timing.duration_ns);
    for (const ShaderStats& shader : timing.shaders) table.shader_ns.push_back(shader.duration_ns);
  }
}

RunTable load_results_apart(Database& database, const std::vector<int64_t>& own, const std::vector<int64_t>& others) {
  std::vector<int64_t> ids;
  std::ranges::set_difference(own, others, std::back_inserter(ids));
  RunTable table;
  TableFiller filler(database, table);
  Statement row(database, std::string(select_result) + "result WHERE id = ?");
  for (const int64_t id : ids) {
    if (!row.with(id).next()) database.damaged("a run has lost some of its results");
    filler.add(row);
  }
  return table;
}

}  // namespace

RunTable load_run(Database& database, const RunRecord& record, bool with_durations) {
  RunTable table{.info = record.info};
  table.pipelines.reserve(record.info.pipeline_count);
  table.shaders.reserve(record.info.shader_count);
  TableFiller filler(database, table);
  std::vector<int64_t> ids;

  const std::string select(select_result);
  std::vector<std::pair<int64_t, int64_t>> repeats;
  Statement rows(database,
                 fmt::format("{}member CROSS JOIN result ON {} WHERE run = ?", select, MemberRange::has_result));
  for (rows.with(record.id); rows.next();) {
    const int64_t kind = rows.integer(2);
    if (const int64_t repeat = kind >> 6; repeat != 0) {
      repeats.emplace_back(repeat, rows.integer(4));
      continue;
    }
    filler.add(rows, kind);
    if (with_durations) ids.push_back(rows.integer(4));
  }
  // A repeat may have been stored before what it repeats, by another run.
  std::ranges::sort(repeats);
  Statement row(database, select + "result WHERE id = ?");
  for (const auto& [repeat, id] : repeats) {
    row.with(id).next();
    filler.add(row);
    ids.push_back(id);
  }

  if (table.pipelines.size() != record.info.pipeline_count) {
    database.damaged("the run '" + record.info.name + "' has lost some of its results");
  }
  filler.order_columns(record.statistics);
  if (with_durations) add_durations(table, ids, read_members(database, record.id));
  return table;
}

std::pair<RunTable, RunTable> load_run_difference(Database& database, const RunRecord& one, const RunRecord& other) {
  const std::vector<int64_t> of_one = read_results(database, one.id);
  const std::vector<int64_t> of_other = read_results(database, other.id);
  return {load_results_apart(database, of_one, of_other), load_results_apart(database, of_other, of_one)};
}

}  // namespace fossilstat
