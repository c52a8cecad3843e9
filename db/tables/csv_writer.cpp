#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "core/text.h"
#include "db/tables/csv_coverage.h"
#include "db/tables/csv_values.h"
#include "db/tables/tables.h"

namespace fossilstat {
namespace {

void append_integer(std::string& out, uint64_t number) {
  const fmt::format_int digits(number);
  out.append(digits.data(), digits.size());
}

// Fossilize's six decimals, unless they would lose some.
std::string real_cell(double number) {
  const std::string six_decimals = fmt::format("{:.6f}", number);
  return parse_number<double>(six_decimals) == number ? six_decimals : fmt::format("{}", number);
}

struct ExportedColumn {
  const Column* values = nullptr;
  bool hexadecimal = false;
  size_t first_use = 0;

  void append(std::string& out, size_t row) const {
    if (!values->has(row)) return;
    const uint64_t bits = values->bits(row);
    switch (values->type()) {
      case ValueType::Unsigned:
        if (hexadecimal) {
          fmt::format_to(std::back_inserter(out), "0x{:016x}", bits);
        } else {
          append_integer(out, bits);
        }
        break;
      case ValueType::Signed: out += fmt::to_string(static_cast<int64_t>(bits)); break;
      case ValueType::Real: out += real_cell(std::bit_cast<double>(bits)); break;
      case ValueType::Boolean: out += bits != 0 ? "true" : "false"; break;
      case ValueType::Text: out += text_cell(values->text(row)); break;
    }
  }
};

std::vector<uint32_t> rows_in_order(const RunTable& table) {
  std::vector<uint32_t> by_name(table.archives.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, [&](uint32_t archive) -> const std::string& { return table.archives[archive]; });
  std::vector<uint32_t> rank(by_name.size());
  for (uint32_t i = 0; i < by_name.size(); ++i) rank[by_name[i]] = i;

  std::vector<uint32_t> rows(table.shaders.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](uint32_t row) {
    const PipelineRow& pipeline = table.pipelines[table.shaders[row].pipeline];
    return std::tuple(rank[pipeline.archive], pipeline.hash, row);
  });
  return rows;
}

// As in Fossilize, columns come in the order in which the rows first use them.
std::vector<ExportedColumn> columns_in_order(const RunTable& table, const std::vector<uint32_t>& rows) {
  std::vector<ExportedColumn> columns;
  for (const Column& column : table.columns) {
    const auto first = std::ranges::find_if(rows, [&](uint32_t row) { return column.has(row); });
    if (first == rows.end()) continue;
    columns.push_back(
        {&column, column.name().find(" hash") != std::string::npos, static_cast<size_t>(first - rows.begin())});
  }
  std::ranges::stable_sort(columns, {}, &ExportedColumn::first_use);
  return columns;
}

std::vector<std::string> cells_of(const StringPool& pool) {
  std::vector<std::string> cells(pool.size());
  for (size_t i = 0; i < pool.size(); ++i) cells[i] = text_cell(pool[i]);
  return cells;
}

}  // namespace

void write_csv(const RunTable& table, const std::function<void(std::string_view)>& write) {
  constexpr size_t piece_bytes = size_t{1} << 18;
  const std::vector<uint32_t> rows = rows_in_order(table);
  const std::vector<ExportedColumn> columns = columns_in_order(table, rows);
  const std::vector<std::string> archives = cells_of(table.archives);
  const std::vector<std::string> executables = cells_of(table.executables);
  const auto duration = [](const std::vector<uint64_t>& times, size_t index) {
    return times.empty() ? 0 : times[index];
  };

  std::string out = fmt::format("{}{}", coverage_line(table.info), fmt::join(fixed_headings, ","));
  for (const ExportedColumn& column : columns) out += ',' + text_cell(column.values->name());
  out += '\n';
  for (const uint32_t row : rows) {
    const ShaderRow& shader = table.shaders[row];
    const PipelineRow& pipeline = table.pipelines[shader.pipeline];
    fmt::format_to(std::back_inserter(out), "{},{},{:016x},{},{},{},{},{}", archives[pipeline.archive],
                   pipeline.type == PipelineType::Graphics ? "GRAPHICS" : "COMPUTE", pipeline.hash,
                   duration(table.wall_ns, shader.pipeline), duration(table.pipeline_ns, shader.pipeline),
                   duration(table.shader_ns, row), executables[shader.executable], shader.subgroup_size);
    for (const ExportedColumn& column : columns) column.append(out += ',', row);
    out += '\n';
    if (out.size() >= piece_bytes) {
      write(out);
      out.clear();
    }
  }
  write(out);
}

}  // namespace fossilstat
