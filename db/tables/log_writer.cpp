#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/catalogue/log_formats.h"
#include "core/text.h"
#include "db/tables/csv_coverage.h"
#include "db/tables/tables.h"

namespace fossilstat {

void write_log(const RunTable& table, const std::function<void(std::string_view)>& write) {
  const LogStyle style = match_log_format(column_names(table)).style;
  const auto file_of = [&](size_t program) -> const std::string& {
    return table.archives[table.pipelines[program].archive];
  };
  std::vector<size_t> programs(table.pipelines.size());
  std::iota(programs.begin(), programs.end(), 0);
  std::ranges::stable_sort(programs, {}, file_of);

  constexpr size_t piece_size = size_t{1} << 18;
  std::string out = coverage_line(table.info);
  for (const size_t program : programs) {
    for (const ShaderStats& shader : table.outcome(program).shaders)
      out += printable(file_of(program) + " - " + format_driver_message(shader, style)) + '\n';
    if (out.size() >= piece_size) write(std::exchange(out, {}));
  }
  write(out + fmt::format("Thread 0 took {:.2f} seconds and compiled {} shaders\n", table.info.cpu_seconds,
                          table.shaders.size()));
}

}  // namespace fossilstat
