catalogue_dep = declare_dependency(
  link_with: static_library(
    'catalogue',
    'catalogue.cpp',
    'catalogue_file.cpp',
    'cells.cpp',
    'log_formats.cpp',
    'log_line.cpp',
    'stage.cpp',
    custom_target(input: 'statistics.tsv', output: 'statistics.inc', command: embed),
    dependencies: core_dep,
  ),
  dependencies: core_dep,
)

unit_tests += [['catalogue', files('tests/catalogue_test.cpp'), [catalogue_dep, test_dep], {}]]
