executable('fuzz-spirv', 'fuzz_spirv.cpp', dependencies: [builtin_dep, fuzz_dep])

test(
  'builtin',
  executable(
    'builtin-tests',
    'float_controls_test.cpp',
    'heaps_test.cpp',
    'lower_test.cpp',
    'malformed_test.cpp',
    'modules.cpp',
    'motion_test.cpp',
    'pipeline_test.cpp',
    'spirv_test.cpp',
    'stages_test.cpp',
    'wave_size_test.cpp',
    dependencies: [builtin_proof_dep, test_dep],
    override_options: test_options,
  ),
  suite: 'slow',
  timeout: 300,
)
