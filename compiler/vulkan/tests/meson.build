test(
  'vulkan',
  executable(
    'vulkan-tests',
    'check_test.cpp',
    'environment_test.cpp',
    dependencies: [test_dep, vulkan_compiler_dep],
    override_options: test_options,
  ),
  depends: command_test_depends,
)
