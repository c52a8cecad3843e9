test(
  'vulkan',
  executable(
    'vulkan-tests',
    'check_test.cpp',
    'driver_test.cpp',
    'environment_test.cpp',
    'heap_test.cpp',
    'named_drivers_test.cpp',
    'radv_code_test.cpp',
    'reference_test.cpp',
    dependencies: [test_dep, deflate_dep, fossil_dep, handmade_dep, vulkan_compiler_dep],
    override_options: test_options,
  ),
  depends: [
    command_test_depends,
    shared_module('stand-in-shim', 'stand_in_shim.cpp', dependencies: dl_dep, override_options: ['b_sanitize=none']),
  ],
  timeout: 900,
)

test(
  'vulkan-facts',
  python,
  args: [files('facts_test.py'), dependency('vulkan').get_variable('prefix')],
  env: {'PYTHONPATH': meson.current_source_dir() / '..'},
  timeout: 120,
)

executable('fuzz-resources', 'fuzz_resources.cpp', dependencies: [vulkan_compiler_dep, fuzz_dep])
