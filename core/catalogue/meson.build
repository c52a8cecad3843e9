catalogue_dep = declare_dependency(
  link_with: static_library(
    'catalogue',
    'catalogue.cpp',
    'cells.cpp',
    'stage.cpp',
    custom_target(input: 'statistics.tsv', output: 'statistics.inc', command: embed),
    dependencies: core_dep,
  ),
  dependencies: core_dep,
)
