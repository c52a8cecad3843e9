#include "db/results/code_hashes.h"

#include <algorithm>

#include "db/results/result_rows.h"

namespace fossilstat {

void add_code_hashes(Database& database, FilledTable& filled) {
  constexpr std::string_view name = "Hash";
  RunTable& table = filled.table;
  if (std::ranges::count(table.columns, name, &Column::name) != 0) return;
  Statement digests(
      database,
      "SELECT shader.key, listing.digest FROM result, json_each(nullif(result.listings, '')) AS shader "
      "JOIN listing ON listing.id = json_extract(shader.value, '$.' || ?) WHERE result.id = ? ORDER BY 1");
  std::optional<size_t> column;
  for (size_t i = 0; i < filled.results.size(); ++i) {
    const PipelineRow& program = table.pipelines[i];
    for (digests.with(std::string(assembly_listing), filled.results[i]); digests.next();) {
      if (digests.integer(0) >= program.shader_count) database.damaged("a result has more listings than shaders");
      if (!column) column = table.column_index(name);
      table.columns[*column].set(program.first_shader + digests.integer(0), digest_from_column(digests.bytes(1)).low);
    }
  }
}

}  // namespace fossilstat
