test(
  'builtin-backend',
  executable(
    'builtin-backend-tests',
    'control_flow_test.cpp',
    'final_code_test.cpp',
    'mesa_test.cpp',
    'radv_test.cpp',
    'registers_test.cpp',
    'support.cpp',
    dependencies: [builtin_backend_dep, rdna_emulator_dep, test_dep, vulkan_compiler_dep],
    override_options: test_options,
  ),
  depends: command_test_depends,
)
