ci_deps = [core_dep, catalogue_dep, replay_dep, report_dep, results_dep]
ci_lib = static_library(
  'ci',
  'config/config.cpp',
  'config/placeholders.cpp',
  'config/toml_table.cpp',
  'gate/checks.cpp',
  'gate/evidence.cpp',
  'gate/gate.cpp',
  'gate/gate_output.cpp',
  'gate/policy.cpp',
  'gate/reshaped.cpp',
  'history/chart.cpp',
  'history/dashboard.cpp',
  'history/history.cpp',
  'history/history_text.cpp',
  'history/movements.cpp',
  'history/verdict.cpp',
  'patches/ab.cpp',
  'patches/amend.cpp',
  'patches/bisect.cpp',
  'patches/blocks.cpp',
  'patches/estimate.cpp',
  'patches/git.cpp',
  'patches/measure.cpp',
  'patches/message.cpp',
  'patches/series.cpp',
  'patches/symptom.cpp',
  'patches/workshop.cpp',
  custom_target(input: 'history/dashboard.html', output: 'dashboard.html.inc', command: embed),
  custom_target(input: 'history/dashboard.css', output: 'dashboard.css.inc', command: embed),
  dependencies: [ci_deps, json_dep, toml_dep],
)
ci_dep = declare_dependency(link_with: ci_lib, dependencies: ci_deps)

install_subdir('templates', install_dir: data_folder)

unit_tests += [[
  'ci',
  files(
    'config/tests/config_test.cpp',
    'gate/tests/gate_roles_test.cpp',
    'gate/tests/gate_test.cpp',
    'history/tests/history_test.cpp',
    'patches/tests/estimate_test.cpp',
    'patches/tests/message_test.cpp',
  ),
  [ci_dep, test_dep],
  {},
]]
