tables_sources = files(
  'csv_coverage.cpp',
  'csv_reader.cpp',
  'csv_values.cpp',
  'csv_writer.cpp',
  'lines.cpp',
  'log_reader.cpp',
  'log_writer.cpp',
  'tables.cpp',
)
tables_dep = declare_dependency(
  link_with: static_library('tables', tables_sources, dependencies: catalogue_dep),
  dependencies: catalogue_dep,
)

unit_tests += [['tables', files('tests/log_test.cpp', 'tests/tables_test.cpp'), [tables_dep, test_dep], {}]]
