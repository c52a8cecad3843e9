test(
  'pass-commands',
  executable('pass-command-tests', 'pass_commands_test.cpp', dependencies: test_dep, override_options: test_options),
  depends: command_test_depends,
  suite: 'proof',
  timeout: 300,
)
