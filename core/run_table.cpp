#include "core/run_table.h"

#include <algorithm>
#include <bit>

#include "core/error.h"

namespace fossilstat {
namespace {

double as_real(uint64_t bits, ValueType type) {
  if (type == ValueType::Real) return std::bit_cast<double>(bits);
  return type == ValueType::Signed ? static_cast<double>(static_cast<int64_t>(bits)) : static_cast<double>(bits);
}

int width_rank(ValueType type) { return type == ValueType::Boolean ? -1 : static_cast<int>(type); }

// The index in `pool` of each of `other`'s strings.
std::vector<uint32_t> intern_all(StringPool& pool, const StringPool& other) {
  std::vector<uint32_t> indices(other.size());
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = pool.intern(other[i]);
  return indices;
}

}  // namespace

uint32_t StringPool::intern(std::string_view text) {
  if (const auto found = indices_.find(text); found != indices_.end()) return found->second;
  const auto index = static_cast<uint32_t>(strings_.size());
  indices_.emplace(strings_.emplace_back(text), index);
  return index;
}

void Column::widen_for(ValueType type) {
  if (low_.empty()) type_ = type;
  if ((type == ValueType::Text) != (type_ == ValueType::Text)) {
    throw Error("the statistic '{}' is text for some shaders and a number for others", name_);
  }
  if (width_rank(type) <= width_rank(type_)) return;
  if (type == ValueType::Signed && std::ranges::any_of(high_, [](uint32_t half) { return half > INT32_MAX; })) {
    type = ValueType::Real;
  }
  if (type == ValueType::Real) {
    for (size_t row = 0; row < low_.size(); ++row) store(row, std::bit_cast<uint64_t>(as_real(bits(row), type_)));
  }
  type_ = type;
}

void Column::store(size_t row, uint64_t bits) {
  low_[row] = static_cast<uint32_t>(bits);
  if (high_.empty() && bits <= UINT32_MAX) return;
  high_.resize(low_.size());
  high_[row] = bits >> 32;
}

void Column::set(size_t row, const Value& value) {
  const ValueType type = type_of(value);
  widen_for(type);
  uint64_t bits = 0;
  switch (type) {
    case ValueType::Unsigned: bits = std::get<uint64_t>(value); break;
    case ValueType::Signed: bits = static_cast<uint64_t>(std::get<int64_t>(value)); break;
    case ValueType::Real: bits = std::bit_cast<uint64_t>(std::get<double>(value)); break;
    case ValueType::Boolean: bits = std::get<bool>(value) ? 1 : 0; break;
    case ValueType::Text: bits = texts_.intern(std::get<std::string>(value)); break;
  }
  if (type == ValueType::Unsigned && type_ == ValueType::Signed && bits > INT64_MAX) widen_for(ValueType::Real);
  if (type_ == ValueType::Real) bits = std::bit_cast<uint64_t>(as_real(bits, type));

  if (row < low_.size()) throw Error("the statistic '{}' is given twice for one shader", name_);
  if (row > low_.size() || !absent_.empty()) {
    absent_.resize(low_.size(), false);
    absent_.resize(row, true);
    absent_.push_back(false);
  }
  low_.resize(row + 1);
  store(row, bits);
  is_plain_ = type_ == ValueType::Unsigned && high_.empty() && absent_.empty();
}

void Column::set_from(size_t first_row, const Column& other) {
  if (is_plain_ && other.is_plain_ && first_row == low_.size()) {
    low_.insert(low_.end(), other.low_.begin(), other.low_.end());
    return;
  }
  for (size_t row = 0; row < other.low_.size(); ++row) {
    if (other.has(row)) set(first_row + row, other.value(row));
  }
}

Value Column::value(size_t row) const {
  const uint64_t cell = bits(row);
  switch (type_) {
    case ValueType::Signed: return static_cast<int64_t>(cell);
    case ValueType::Real: return std::bit_cast<double>(cell);
    case ValueType::Boolean: return cell != 0;
    case ValueType::Text: return texts_[cell];
    case ValueType::Unsigned: break;
  }
  return cell;
}

size_t RunTable::column_index(std::string_view name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found != columns.end()) return found - columns.begin();
  columns.emplace_back(std::string(name));
  return columns.size() - 1;
}

void RunTable::add(std::string_view archive, uint64_t hash, PipelineType type, const Outcome& outcome) {
  const auto pipeline = static_cast<uint32_t>(pipelines.size());
  pipelines.push_back({.hash = hash,
                       .archive = archives.intern(archive),
                       .first_shader = static_cast<uint32_t>(shaders.size()),
                       .shader_count = static_cast<uint32_t>(outcome.shaders.size()),
                       .reason = reasons.intern(outcome.reason),
                       .type = type,
                       .status = outcome.status});
  wall_ns.push_back(outcome.wall_ns);
  pipeline_ns.push_back(outcome.duration_ns);
  for (const ShaderStats& shader : outcome.shaders) {
    for (const Statistic& statistic : shader.statistics) {
      const size_t column = column_index(statistic.name);
      columns[column].set(shaders.size(), statistic.value);
    }
    shaders.push_back({pipeline, executables.intern(shader.executable), shader.subgroup_size});
    shader_ns.push_back(shader.duration_ns);
  }
}

void RunTable::append(const RunTable& other) {
  const std::vector<uint32_t> archive_of = intern_all(archives, other.archives);
  const std::vector<uint32_t> executable_of = intern_all(executables, other.executables);
  const std::vector<uint32_t> reason_of = intern_all(reasons, other.reasons);
  const auto first_pipeline = static_cast<uint32_t>(pipelines.size());
  const auto first_shader = static_cast<uint32_t>(shaders.size());
  for (PipelineRow row : other.pipelines) {
    row.archive = archive_of[row.archive];
    row.first_shader += first_shader;
    if (row.status != Status::Compiled) row.reason = reason_of[row.reason];
    pipelines.push_back(row);
  }
  for (const ShaderRow& row : other.shaders)
    shaders.push_back({first_pipeline + row.pipeline, executable_of[row.executable], row.subgroup_size});
  for (const Column& column : other.columns) {
    const size_t own = column_index(column.name());
    columns[own].reserve(shaders.capacity());
    columns[own].set_from(first_shader, column);
  }
}

Outcome RunTable::outcome(size_t pipeline) const {
  const PipelineRow& row = pipelines[pipeline];
  const bool timed = !wall_ns.empty();
  Outcome result{.status = row.status,
                 .reason = row.status == Status::Compiled ? "" : reasons[row.reason],
                 .wall_ns = timed ? wall_ns[pipeline] : 0,
                 .duration_ns = timed ? pipeline_ns[pipeline] : 0};
  for (size_t shader = row.first_shader; shader < row.first_shader + row.shader_count; ++shader) {
    ShaderStats& stats = result.shaders.emplace_back();
    stats.executable = executables[shaders[shader].executable];
    stats.subgroup_size = shaders[shader].subgroup_size;
    stats.duration_ns = timed ? shader_ns[shader] : 0;
    for (const Column& column : columns) {
      if (column.has(shader)) stats.statistics.push_back({column.name(), column.value(shader)});
    }
  }
  return result;
}

}  // namespace fossilstat
