#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/outcome.h"
#include "core/run_info.h"

namespace fossilstat {

// Numbers distinct strings in order of arrival.
class StringPool {
 public:
  uint32_t intern(std::string_view text);
  const std::string& operator[](size_t index) const { return strings_[index]; }
  size_t size() const { return strings_.size(); }

 private:
  struct Hash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };
  std::vector<std::string> strings_;
  std::unordered_map<std::string, uint32_t, Hash, std::equal_to<>> indices_;
};

// One statistic of every shader of a run, kept flat so that a million shaders compare quickly.
class Column {
 public:
  explicit Column(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }  // as reported
  ValueType type() const { return type_; }

  // Rows are set in rising order, and those passed over have no value. The column's type widens as needed, from
  // boolean through unsigned and signed to real. Throws Error when text meets a number.
  void set(size_t row, const Value& value);
  void set_unsigned(size_t row, uint64_t value) {
    if (is_plain_ && row == low_.size() && value <= UINT32_MAX) [[likely]] {
      low_.push_back(static_cast<uint32_t>(value));
    } else {
      set(row, value);
    }
  }
  // Sets the rows from `first_row` on to those of `other`.
  void set_from(size_t first_row, const Column& other);
  void reserve(size_t rows) { low_.reserve(rows); }

  bool has(size_t row) const { return row < low_.size() && (absent_.empty() || !absent_[row]); }
  Value value(size_t row) const;
  // The value's bits, to be read by type(): two's complement, IEEE double, 0 or 1, or a number for text(...).
  uint64_t bits(size_t row) const { return high_.empty() ? low_[row] : uint64_t{high_[row]} << 32 | low_[row]; }
  const std::string& text(size_t row) const { return texts_[low_[row]]; }
  // Every value, in the usual case that they are unsigned, fit and have no gaps between them. Otherwise empty.
  std::span<const uint32_t> plain_values() const { return is_plain_ ? low_ : std::span<const uint32_t>(); }

 private:
  void widen_for(ValueType type);
  void store(size_t row, uint64_t bits);

  std::string name_;
  ValueType type_ = ValueType::Unsigned;
  bool is_plain_ = true;
  std::vector<uint32_t> low_;
  std::vector<uint32_t> high_;  // the upper halves; empty while all are 0
  std::vector<bool> absent_;    // empty while every cell has a value
  StringPool texts_;
};

struct PipelineRow {
  // A log has no hashes. There the hash is 0 and the archive is the program's file.
  uint64_t hash = 0;
  uint32_t archive = 0;       // in RunTable::archives
  uint32_t first_shader = 0;  // its shaders are adjacent in RunTable::shaders
  uint32_t shader_count = 0;
  uint32_t reason = 0;  // in RunTable::reasons; meaningless when compiled
  PipelineType type = PipelineType::Graphics;
  Status status = Status::Compiled;
};

struct ShaderRow {
  uint32_t pipeline = 0;    // in RunTable::pipelines
  uint32_t executable = 0;  // in RunTable::executables
  uint32_t subgroup_size = 0;
};

// A whole run in memory, from the store, a CSV file or a log. A pipeline may occur more than once in a file.
struct RunTable {
  RunInfo info;
  StringPool archives;  // a replay's are paths below the corpus root; a file's are as it spells them
  StringPool executables;
  StringPool reasons;
  std::vector<PipelineRow> pipelines;
  std::vector<ShaderRow> shaders;
  std::vector<Column> columns;  // a row for each shader

  // Nanoseconds. Only export and import need them, so all three are empty unless the reader was asked for them.
  std::vector<uint64_t> wall_ns;      // by pipeline
  std::vector<uint64_t> pipeline_ns;  // by pipeline
  std::vector<uint64_t> shader_ns;    // by shader

  // The index of the column with this name, which is added if there is none.
  size_t column_index(std::string_view name);
  // Appends a pipeline with its shaders and durations.
  void add(std::string_view archive, uint64_t hash, PipelineType type, const Outcome& outcome);
  // Appends the pipelines and shaders of `other`, without durations.
  void append(const RunTable& other);
  // The reverse of add, without assembly and detail.
  Outcome outcome(size_t pipeline) const;
};

}  // namespace fossilstat
