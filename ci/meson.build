ci_deps = [core_dep, catalogue_dep, replay_dep, report_dep, results_dep]
ci_lib = static_library(
  'ci',
  'ab.cpp',
  'amend.cpp',
  'baseline.cpp',
  'bisect.cpp',
  'blocks.cpp',
  'chart.cpp',
  'checks.cpp',
  'config.cpp',
  'dashboard.cpp',
  'estimate.cpp',
  'evidence.cpp',
  'gate.cpp',
  'gate_output.cpp',
  'git.cpp',
  'history.cpp',
  'history_text.cpp',
  'measure.cpp',
  'message.cpp',
  'movements.cpp',
  'placeholders.cpp',
  'policy.cpp',
  'reshaped.cpp',
  'series.cpp',
  'symptom.cpp',
  'toml_table.cpp',
  'verdict.cpp',
  'workshop.cpp',
  custom_target(input: 'dashboard.html', output: 'dashboard.html.inc', command: embed),
  custom_target(input: 'dashboard.css', output: 'dashboard.css.inc', command: embed),
  dependencies: [ci_deps, json_dep, toml_dep],
)
ci_dep = declare_dependency(link_with: ci_lib, dependencies: ci_deps)

install_subdir('templates', install_dir: data_folder)

test(
  'ci',
  executable(
    'ci-tests',
    'tests/config_test.cpp',
    'tests/estimate_test.cpp',
    'tests/gate_roles_test.cpp',
    'tests/gate_test.cpp',
    'tests/history_test.cpp',
    'tests/message_test.cpp',
    dependencies: [ci_dep, test_dep],
    override_options: test_options,
  ),
)
