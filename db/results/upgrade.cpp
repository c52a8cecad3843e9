#include "db/results/upgrade.h"

#include "core/compiler_table.h"
#include "core/identity.h"
#include "core/secrets.h"
#include "db/results/run_record.h"

namespace fossilstat {

void upgrade_run_records(Database& database) {
  std::map<std::string, std::string> names;  // of the values to remove
  for (RunRecord& record : all_run_records(database)) {
    RunInfo& run = record.info;
    run.compiler.gpu = compiler_of_family(run.compiler.family).usual_spelling(run.compiler.gpu);
    Environment variables = hide_secret_facts(run.compiler.facts);
    variables.insert(run.settings.environment.begin(), run.settings.environment.end());
    for (auto& [name, value] : run.settings.environment) {
      if (!is_harmless(name, value)) value = "(hidden)";
    }
    for (const auto& [name, value] : possible_secrets(variables)) names[value] = name;
    if (run.origin == RunOrigin::Replay) name_gpu(run.compiler);
    update_run_record(database, record);
  }
  Statement censor(database,
                   "UPDATE result SET detail = replace(detail, ?1, ?2) WHERE status != 0 AND instr(detail, ?1)");
  for (auto entry = names.rbegin(); entry != names.rend(); ++entry) censor.run(entry->first, "$" + entry->second);
}

}  // namespace fossilstat
