cli_sources = files('command.cpp', 'help.cpp', 'parse.cpp')
subdir('runs')
subdir('reports')
subdir('automation')
subdir('corpus')
subdir('passes')

cli_deps = [builtin_dep, catalogue_dep, ci_dep, fossil_dep, replay_dep, report_dep, results_dep, tables_dep, vulkan_compiler_dep]
cli_dep = declare_dependency(
  link_with: static_library('cli', cli_sources, dependencies: [cli_deps, options_dep]),
  dependencies: cli_deps,
)
