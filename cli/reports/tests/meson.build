test(
  'report-commands',
  executable(
    'report-command-tests',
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

test(
  'pages',
  python,
  args: ['-B', files('pages_test.py'), meson.project_build_root()],
  env: {'PYTHONPATH': meson.project_source_root() / 'bench'},
  depends: command_test_depends,
  suite: 'slow',
  timeout: 300,
)
