subdir('isa')
subdir('emulator')
subdir('execute')

unit_tests += [[
  'rdna',
  files(
    'isa/tests/isa_test.cpp',
    'emulator/tests/emulator_test.cpp',
    'emulator/tests/llc_test.cpp',
    'execute/tests/execute_test.cpp',
  ),
  [rdna_execute_dep, llvm_oracle_dep, test_dep],
  {},
]]
