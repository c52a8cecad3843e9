#include "db/tables/tables.h"

#include <set>

#include "core/error.h"
#include "db/tables/readers.h"

namespace fossilstat {
namespace {

// Files that are given for results by mistake, by their first bytes.
constexpr std::pair<std::string_view, std::string_view> other_files[] = {
    {"\201FOSSILIZEDB", "a Fossilize archive, not results; 'fossilstat run' replays it"},
    {"SQLite format 3", "a database; name it with --db, and a run by its name"},
    {"\037\213", "compressed with gzip; unpack it, or compress it with zstd"},
    {"\3757zXZ", "compressed with xz; unpack it, or compress it with zstd"},
    {"PK\003\004", "a workbook or a zip file; save it as CSV, or unpack it"},
};

// Skips a title, or a build's chatter, up to the first line that tells what the file is.
RunOrigin read_one(const Path& file, const Catalogue& catalogue, bool with_durations, ReadTable& result,
                   Coverage& coverage) {
  LineReader lines(file);
  while (const std::optional<std::string_view> line = lines.next()) {
    for (const auto& [start, kind] : other_files) {
      if (lines.number() == 1 && line->starts_with(start)) throw Error("{} is {}", file.native(), kind);
    }
    if (coverage.take(*line)) continue;
    const bool is_log = is_log_line(*line);
    if (!is_log && !is_csv_header(*line, lines)) continue;
    if (is_log) {
      read_log(*line, lines, catalogue, result.table);
    } else {
      read_csv(*line, lines, catalogue, with_durations, result.table, coverage);
    }
    if (lines.unterminated()) {
      result.doubts.push_back(lines.place() + ": the last line has no line end, so the file may have been cut short");
    }
    return is_log ? RunOrigin::Log : RunOrigin::Csv;
  }
  if (lines.number() == 0) throw Error("{} is empty", file.native());
  throw Error("{} is neither Fossilize's CSV nor a shader-db log: no line is a header or gives a shader's statistics",
              file.native());
}

}  // namespace

size_t column_for(RunTable& table, std::string_view name) {
  const size_t index = table.column_index(name);
  if (index >= most_statistics) throw Error("there are more than {} statistics", most_statistics);
  return index;
}

void ValueSetter::set(RunTable& table, size_t column, const Value& value, size_t line) {
  Column& values = table.columns[column];
  const size_t row = table.shaders.size();
  if (values.has(row)) throw Error("the line gives this statistic twice");
  if (const auto* number = std::get_if<uint64_t>(&value); number != nullptr && values.type() == ValueType::Unsigned) {
    return values.set_unsigned(row, *number);
  }
  const auto* text = std::get_if<std::string>(&value);
  first_text_lines_.resize(table.columns.size());
  size_t& first_text_line = first_text_lines_[column];
  if (text != nullptr && first_text_line == 0) first_text_line = line;
  try {
    values.set(row, value);
  } catch (const Error&) {
    if (text != nullptr) throw Error("'{}' is not a number", text->substr(0, longest_quote));
    throw Error("this is a number, but the column holds text {}",
                first_text_line == 0 ? "in an earlier file" : fmt::format("on line {}", first_text_line));
  }
}

ReadTable read_tables(std::span<const Path> files, const Catalogue& catalogue, bool with_durations) {
  ReadTable result;
  RunTable& table = result.table;
  RunInfo& info = table.info;
  table.reasons.intern("");
  std::set<Path> seen;
  Coverage coverage;
  for (const Path& file : files) {
    std::error_code unnamed;  // as a pipe is
    if (const Path real = std::filesystem::canonical(file, unnamed); !unnamed && !seen.insert(real).second) {
      throw Error("{} is given twice, which would count its shaders twice", file.native());
    }
    const RunOrigin origin = read_one(file, catalogue, with_durations, result, coverage);
    if (&file == files.data()) {
      info.name = file.native();
      info.origin = origin;
    } else if (origin != info.origin) {
      throw Error("of {} and {}, one is a CSV file and one a shader-db log; a run holds one kind", info.name,
                  file.native());
    }
    if (origin == RunOrigin::Log && with_durations) {
      table.wall_ns.resize(table.pipelines.size());
      table.pipeline_ns.resize(table.pipelines.size());
      table.shader_ns.resize(table.shaders.size());
    }
  }
  if (info.origin == RunOrigin::Csv) info.compiler.family = catalogue.guess_family(column_names(table));
  coverage.describe(info);
  info.finished = true;
  info.pipeline_count = table.pipelines.size();
  info.counts[static_cast<size_t>(Status::Compiled)] = table.pipelines.size();
  info.shader_count = table.shaders.size();
  return result;
}

std::vector<std::string> column_names(const RunTable& table) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const Column& column : table.columns) names.push_back(column.name());
  return names;
}

}  // namespace fossilstat
