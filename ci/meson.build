ci_deps = [core_dep, catalogue_dep, replay_dep, report_dep, results_dep]
ci_lib = static_library(
  'ci',
  'baseline.cpp',
  'config.cpp',
  'toml_table.cpp',
  dependencies: [ci_deps, toml_dep],
)
ci_dep = declare_dependency(link_with: ci_lib, dependencies: ci_deps)
