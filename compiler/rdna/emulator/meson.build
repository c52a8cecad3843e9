rdna_emulator_lib = static_library(
  'rdna-emulator',
  'arithmetic.cpp',
  'atomic.cpp',
  'buffers.cpp',
  'counters.cpp',
  'cross_lane.cpp',
  'float_rounding.cpp',
  'graphics.cpp',
  'image.cpp',
  'image_unit.cpp',
  'memory.cpp',
  'numbers.cpp',
  'scalar.cpp',
  'shared_memory.cpp',
  'transfer.cpp',
  'undefined_bits.cpp',
  'vector.cpp',
  'visibility.cpp',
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
