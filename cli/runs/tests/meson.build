test(
  'run-commands',
  executable(
    'run-command-tests',
    'corpus_faults_test.cpp',
    'identity_test.cpp',
    'run_commands_test.cpp',
    dependencies: [results_dep, synthetic_dep, test_dep],
    override_options: test_options,
  ),
  depends: [command_test_depends, faulty_worker, stand_in_drivers],
  timeout: 300,
)

test(
  'crash-commands',
  executable('crash-command-tests', 'crash_commands_test.cpp', dependencies: [reduce_dep, results_dep, synthetic_dep, test_dep, json_dep], override_options: test_options),
  depends: [command_test_depends, crash_stand_ins],
  timeout: 600,
)
