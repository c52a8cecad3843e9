toy_worker = executable('toy-worker', 'toy_worker.cpp', dependencies: [worker_dep, rdna_binary_dep, synthetic_dep], override_options: test_options)

test(
  'automation',
  executable(
    'automation-tests',
    'amend_test.cpp',
    'baselines_test.cpp',
    'execute_test.cpp',
    'loop_test.cpp',
    'nightlies_test.cpp',
    'patches_test.cpp',
    dependencies: [synthetic_dep, test_dep],
    override_options: test_options,
  ),
  depends: [command_test_depends, toy_worker],
  suite: 'slow',
  timeout: 300,
)
