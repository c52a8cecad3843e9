test(
  'gl',
  executable(
    'gl-tests',
    'driver_test.cpp',
    'reference_test.cpp',
    'softpipe_test.cpp',
    dependencies: [test_dep, gl_compiler_dep],
    override_options: test_options,
  ),
  depends: [
    command_test_depends,
    shared_module('faulty-egl', 'faulty_egl.cpp', dependencies: dl_dep, override_options: ['b_sanitize=none']),
  ],
  timeout: 900,
)
