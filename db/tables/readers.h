#pragma once

#include <string_view>

#include "core/catalogue/catalogue.h"
#include "core/run_table.h"
#include "db/tables/csv_coverage.h"
#include "db/tables/lines.h"

namespace fossilstat {

// Each reader is given the first line that it recognised, reads the rest, and appends to `table`.

// Throws Error for what can only be a broken header, or a row that comes before any header.
bool is_csv_header(std::string_view line, const LineReader& lines);
void read_csv(std::string_view header, LineReader& lines, const Catalogue& catalogue, bool with_durations,
              RunTable& table, Coverage& coverage);

bool is_log_line(std::string_view line);
void read_log(std::string_view first, LineReader& lines, const Catalogue& catalogue, RunTable& table);

// RunTable::column_index, but refusing more than most_statistics.
size_t column_for(RunTable& table, std::string_view name);

// Gives values to the shader that is appended next. When text and numbers meet in a column, its Error leads to the
// text.
class ValueSetter {
 public:
  void set(RunTable& table, size_t column, const Value& value, size_t line);

 private:
  std::vector<size_t> first_text_lines_;  // by column; 0 while it has no text
};

// Appends a shader, to the last pipeline if that is `pipeline` and this is no repeat of it. Returns whether the
// pipeline is a new one.
inline bool append_shader(RunTable& table, PipelineRow pipeline, uint32_t executable, uint32_t subgroup_size,
                          bool repeat = false) {
  const bool is_new = repeat || table.pipelines.empty() || table.pipelines.back().hash != pipeline.hash ||
                      table.pipelines.back().archive != pipeline.archive ||
                      table.pipelines.back().type != pipeline.type;
  if (is_new) {
    pipeline.first_shader = static_cast<uint32_t>(table.shaders.size());
    table.pipelines.push_back(pipeline);
  }
  ++table.pipelines.back().shader_count;
  table.shaders.push_back({static_cast<uint32_t>(table.pipelines.size() - 1), executable, subgroup_size});
  return is_new;
}

}  // namespace fossilstat
