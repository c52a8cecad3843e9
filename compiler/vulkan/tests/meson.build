test(
  'vulkan',
  executable(
    'vulkan-tests',
    'check_test.cpp',
    'driver_test.cpp',
    'environment_test.cpp',
    'reference_test.cpp',
    dependencies: [test_dep, fossil_dep, vulkan_compiler_dep],
    override_options: test_options,
  ),
  depends: [
    command_test_depends,
    shared_module('stand-in-shim', 'stand_in_shim.cpp', dependencies: dl_dep, override_options: ['b_sanitize=none']),
  ],
  timeout: 900,
)
