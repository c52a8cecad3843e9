#include "db/results/table_filler.h"

#include <algorithm>

namespace fossilstat {

void FilledTable::reserve(size_t pipelines, size_t shaders) {
  results.reserve(pipelines);
  table.pipelines.reserve(pipelines);
  table.shaders.reserve(shaders);
}

void FilledTable::append(const FilledTable& other) {
  table.append(other.table);
  results.insert(results.end(), other.results.begin(), other.results.end());
  shapes.insert(other.shapes.begin(), other.shapes.end());
}

void FilledTable::order_columns(std::vector<std::string> first_names) {
  std::vector<std::string> names = std::move(first_names);
  for (const std::string& name : names) table.column_index(name);
  std::vector longest_first(shapes.begin(), shapes.end());
  std::ranges::stable_sort(longest_first, std::greater(), std::ranges::size);
  for (const std::vector<Shape::Field>& fields : longest_first) {
    for (const Shape::Field& field : fields) names.push_back(field.name);
  }
  std::ranges::sort(table.columns, {}, [&](const Column& column) { return std::ranges::find(names, column.name()); });
}

Decoding::Decoding(Database& from)
    : database(from),
      archives(from, "archive", "name"),
      codec(from),
      read_reason(from, "SELECT reason FROM result WHERE id = ?") {}

[[gnu::noinline]] TableFiller::Layout& TableFiller::layout_of(int64_t shape_id) {
  Layout& layout = layouts_[shape_id];
  if (layout.shape != nullptr) return layout;
  layout.shape = &decoding_.codec.shape(shape_id);
  for (const Shape::Field& field : layout.shape->fields) layout.all_unsigned &= field.type == ValueType::Unsigned;
  layout.places.resize(tables_.size());
  numbers_.resize(std::max(numbers_.size(), layout.shape->fields.size()));
  return layout;
}

[[gnu::noinline]] void TableFiller::find_place(const Shape& shape, size_t taker, Place& place) {
  RunTable& table = tables_[taker].table;
  tables_[taker].shapes.insert(shape.fields);
  place = {.is_known = true, .executable = table.executables.intern(shape.executable)};
  for (const Shape::Field& field : shape.fields) {
    place.columns.push_back(table.column_index(field.name));
    table.columns[place.columns.back()].reserve(table.shaders.capacity());
  }
}

void TableFiller::add_pipeline(const ResultRow& row, size_t taker) {
  RunTable& table = tables_[taker].table;
  const auto [archive, is_new] = archive_indices_[taker].try_emplace(row.archive);
  if (is_new) archive->second = table.archives.intern(decoding_.archives.text_of(row.archive));
  PipelineRow added{.hash = static_cast<uint64_t>(row.hash),
                    .archive = archive->second,
                    .first_shader = static_cast<uint32_t>(table.shaders.size()),
                    .type = static_cast<PipelineType>(row.kind & 7),
                    .status = static_cast<Status>(row.kind >> 3 & 7)};
  if (added.type > PipelineType::RayTracing || added.status > Status::TimedOut)
    decoding_.database.damaged("a result has an unknown outcome");
  if (added.status != Status::Compiled) {
    const int64_t reason = decoding_.read_reason.first_integer(row.id).value_or(0);
    added.reason = table.reasons.intern(reason == 0 ? "" : decoding_.codec.phrases().text_of(reason));
  }
  table.pipelines.push_back(added);
  tables_[taker].results.push_back(row.id);
}

[[gnu::flatten]] void TableFiller::add_shader(NumberCursor& cursor, std::span<const size_t> takers) {
  Layout& layout = layout_of(static_cast<int64_t>(cursor.integer()));
  const Shape& shape = *layout.shape;
  const std::span numbers = std::span(numbers_).first(shape.fields.size());
  if (layout.all_unsigned) {
    for (uint64_t& number : numbers) number = cursor.integer();
  } else {
    values_.clear();
    for (const Shape::Field& field : shape.fields) values_.push_back(decoding_.codec.read_value(cursor, field.type));
  }
  for (const size_t taker : takers) {
    RunTable& table = tables_[taker].table;
    Place& place = layout.places[taker];
    if (!place.is_known) find_place(shape, taker, place);
    const size_t row = table.shaders.size();
    Column* const columns = table.columns.data();
    const std::span<const size_t> places = place.columns;
    if (layout.all_unsigned) {
      for (size_t i = 0; i < places.size(); ++i) columns[places[i]].set_unsigned(row, numbers[i]);
    } else {
      for (size_t i = 0; i < places.size(); ++i) columns[places[i]].set(row, values_[i]);
    }
    table.shaders.push_back({static_cast<uint32_t>(table.pipelines.size() - 1), place.executable, shape.subgroup_size});
    ++table.pipelines.back().shader_count;
  }
}

void TableFiller::add(const ResultRow& row, std::span<const size_t> takers) {
  for (const size_t taker : takers) add_pipeline(row, taker);
  for (NumberCursor cursor(decoding_.database, row.shaders); cursor.more();) add_shader(cursor, takers);
}

}  // namespace fossilstat
