test(
  'report-commands',
  executable(
    'report-command-tests',
    'browser_test.cpp',
    'explain_test.cpp',
    'reference_test.cpp',
    'report_commands_test.cpp',
    dependencies: [test_dep, json_dep],
    override_options: test_options,
  ),
  depends: command_test_depends,
  suite: 'slow',
  timeout: 300,
)
