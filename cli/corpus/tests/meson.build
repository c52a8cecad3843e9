test(
  'corpus-commands',
  executable(
    'corpus-command-tests',
    'corpus_commands_test.cpp',
    dependencies: [handmade_dep, synthetic_dep, test_dep],
    override_options: test_options,
  ),
  depends: [command_test_depends, faulty_worker],
  timeout: 300,
)
