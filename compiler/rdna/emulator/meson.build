rdna_emulator_lib = static_library(
  'rdna-emulator',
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
  dependencies: rdna_isa_dep,
)
rdna_emulator_dep = declare_dependency(link_with: rdna_emulator_lib, dependencies: rdna_isa_dep)

unit_tests += [[
  'rdna-emulator',
  files('tests/emulator_test.cpp', 'tests/llc_test.cpp'),
  [rdna_emulator_dep, llvm_oracle_dep, test_dep],
  {},
]]
