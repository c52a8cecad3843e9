results_lib = static_library(
  'results',
  custom_target(input: 'schema_1.sql', output: 'schema_1.inc', command: embed),
  custom_target(input: 'schema_2.sql', output: 'schema_2.inc', command: embed),
  custom_target(input: 'views.sql', output: 'views.inc', command: embed),
  'import.cpp',
  'interned.cpp',
  'load.cpp',
  'members.cpp',
  'merge.cpp',
  'removal.cpp',
  'result_rows.cpp',
  'run_record.cpp',
  'run_writer.cpp',
  'schema.cpp',
  'seal.cpp',
  'shader_codec.cpp',
  'sqlite.cpp',
  'store.cpp',
  'succession.cpp',
  'table_filler.cpp',
  'upgrade.cpp',
  dependencies: [core_dep, json_dep, sqlite_dep],
)
results_dep = declare_dependency(link_with: results_lib, dependencies: core_dep)

test(
  'results',
  executable(
    'results-tests',
    'tests/load_test.cpp',
    'tests/run_writer_test.cpp',
    'tests/schema_test.cpp',
    'tests/store_test.cpp',
    'tests/succession_test.cpp',
    dependencies: [results_dep, test_dep],
    override_options: test_options,
  ),
)
