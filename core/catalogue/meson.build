catalogue_dep = declare_dependency(
  link_with: static_library(
    'catalogue',
    'catalogue.cpp',
    'catalogue_file.cpp',
    'cells.cpp',
    'log_formats.cpp',
    'stage.cpp',
    custom_target(input: 'statistics.tsv', output: 'statistics.inc', command: embed),
    dependencies: core_dep,
  ),
  dependencies: core_dep,
)

test(
  'catalogue',
  executable(
    'catalogue-tests',
    'tests/catalogue_test.cpp',
    dependencies: [catalogue_dep, test_dep],
    override_options: test_options,
  ),
)
