builtin_emulator_deps = [builtin_abi_dep, builtin_isa_dep]
builtin_emulator_lib = static_library(
  'builtin-emulator',
  'arithmetic.cpp',
  'buffers.cpp',
  'counters.cpp',
  'graphics.cpp',
  'image.cpp',
  'memory.cpp',
  'numbers.cpp',
  'scalar.cpp',
  'shared_memory.cpp',
  'transfer.cpp',
  'vector.cpp',
  'wave.cpp',
  'workgroup.cpp',
  dependencies: builtin_emulator_deps,
)
builtin_emulator_dep = declare_dependency(link_with: builtin_emulator_lib, dependencies: builtin_emulator_deps)

test(
  'builtin-emulator',
  executable(
    'builtin-emulator-tests',
    'tests/emulator_test.cpp',
    'tests/llc_test.cpp',
    dependencies: [builtin_emulator_dep, builtin_llvm_dep, test_dep],
    override_options: test_options,
  ),
)
