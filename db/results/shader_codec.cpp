#include "db/results/shader_codec.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

namespace fossilstat {
namespace {

// JSON has no words for these. SQLite reads the first two as infinities.
constexpr std::array<std::pair<std::string_view, double>, 3> non_finite_spellings = {
    {{"9e999", HUGE_VAL}, {"-9e999", -HUGE_VAL}, {"null", NAN}}};

bool has_shape(const ShaderStats& shader, const Shape& shape) {
  const auto same = [](const Statistic& statistic, const Shape::Field& field) {
    return statistic.name == field.name && type_of(statistic.value) == field.type;
  };
  return shader.executable == shape.executable && shader.subgroup_size == shape.subgroup_size &&
         std::ranges::equal(shader.statistics, shape.fields, same);
}

void append_integer(std::string& text, int64_t number) {
  const fmt::format_int digits(number);
  text.append(digits.data(), digits.size());
}

}  // namespace

double NumberCursor::real() {
  if (!more()) fail();
  for (const auto& [spelling, number] : non_finite_spellings) {
    if (!std::string_view(at_, end_).starts_with(spelling)) continue;
    at_ += spelling.size();
    return number;
  }
  double number = 0;
  const auto [end, error] = std::from_chars(at_, end_, number);
  if (error != std::errc()) fail();
  at_ = end;
  return number;
}

void NumberCursor::fail() const { database_.damaged("a result's values are unreadable"); }

ShaderCodec::ShaderCodec(Database& database) : database_(database), phrases_(database, "phrase", "text") {}

int64_t ShaderCodec::shape_id(const ShaderStats& shader) {
  for (const Shape& shape : written_shapes_) {
    if (has_shape(shader, shape)) return shape.id;
  }
  Shape shape{.executable = shader.executable, .subgroup_size = shader.subgroup_size};
  nlohmann::json fields = nlohmann::json::array();
  for (const Statistic& statistic : shader.statistics) {
    shape.fields.push_back({statistic.name, type_of(statistic.value)});
    fields.push_back(nlohmann::json::array({statistic.name, statistic.value.index()}));
  }
  const std::string text = fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const std::optional<int64_t> stored =
      Statement(database_, "SELECT id FROM shape WHERE executable = ? AND subgroup_size = ? AND statistics = ?")
          .first_integer(shape.executable, shape.subgroup_size, text);
  if (!stored) {
    Statement(database_, "INSERT INTO shape (executable, subgroup_size, statistics) VALUES (?, ?, ?)")
        .run(shape.executable, shape.subgroup_size, text);
  }
  shape.id = stored.value_or(database_.last_id());
  if (written_shapes_.size() == 64) written_shapes_.pop_front();
  return written_shapes_.emplace_back(std::move(shape)).id;
}

void ShaderCodec::append_value(std::string& text, const Value& value) {
  switch (type_of(value)) {
    case ValueType::Unsigned: return append_integer(text, static_cast<int64_t>(std::get<uint64_t>(value)));
    case ValueType::Signed: return append_integer(text, std::get<int64_t>(value));
    case ValueType::Boolean: return append_integer(text, std::get<bool>(value) ? 1 : 0);
    case ValueType::Text: return append_integer(text, phrases_.id_of(std::get<std::string>(value)));
    case ValueType::Real: break;
  }
  const double number = std::get<double>(value);
  if (std::isfinite(number)) {
    text += fmt::to_string(number);
  } else {
    text += non_finite_spellings[std::isnan(number) ? 2 : number < 0 ? 1 : 0].first;
  }
}

std::string ShaderCodec::encode(std::span<const ShaderStats> shaders) {
  std::string text = "[";
  for (const ShaderStats& shader : shaders) {
    text += text.size() == 1 ? "[" : ",[";
    append_integer(text, shape_id(shader));
    for (const Statistic& statistic : shader.statistics) append_value(text += ',', statistic.value);
    text += ']';
  }
  return text += ']';
}

const Shape& ShaderCodec::shape(int64_t id) {
  if (const auto known = read_shapes_.find(id); known != read_shapes_.end()) return known->second;
  Statement row(database_, "SELECT executable, subgroup_size, statistics FROM shape WHERE id = ?");
  if (!row.with(id).next()) database_.damaged("a result refers to a missing list of statistics");
  Shape shape{id, row.text(0), static_cast<uint32_t>(row.integer(1))};
  try {
    for (const nlohmann::json& field : nlohmann::json::parse(row.bytes(2))) {
      shape.fields.push_back({field.at(0).get<std::string>(), static_cast<ValueType>(field.at(1).get<int>())});
    }
  } catch (const nlohmann::json::exception& error) {
    database_.damaged(error.what());
  }
  return read_shapes_[id] = std::move(shape);
}

Value ShaderCodec::read_value(NumberCursor& cursor, ValueType type) {
  switch (type) {
    case ValueType::Unsigned: return cursor.integer();
    case ValueType::Signed: return static_cast<int64_t>(cursor.integer());
    case ValueType::Real: return cursor.real();
    case ValueType::Boolean: return cursor.integer() != 0;
    case ValueType::Text: return phrases_.text_of(static_cast<int64_t>(cursor.integer()));
  }
  database_.damaged("a statistic has an unknown type");
}

std::vector<ShaderStats> ShaderCodec::decode(std::string_view text) {
  std::vector<ShaderStats> shaders;
  for (NumberCursor cursor(database_, text); cursor.more();) {
    const Shape& layout = shape(static_cast<int64_t>(cursor.integer()));
    ShaderStats& shader = shaders.emplace_back(ShaderStats{layout.executable, layout.subgroup_size});
    shader.statistics.reserve(layout.fields.size());
    for (const Shape::Field& field : layout.fields)
      shader.statistics.push_back({field.name, read_value(cursor, field.type)});
  }
  return shaders;
}

}  // namespace fossilstat
