# Compilers need only this one.
rdna_binary_dep = declare_dependency(
  link_with: static_library('rdna-binary', 'binary.cpp', dependencies: core_dep),
  dependencies: core_dep,
)

rdna_execute_lib = static_library(
  'rdna-execute',
  'coverage.cpp',
  'differences.cpp',
  'execute.cpp',
  'generated_world.cpp',
  'inputs.cpp',
  'interface.cpp',
  'launch.cpp',
  'provenance.cpp',
  'run.cpp',
  'shader.cpp',
  'uses.cpp',
  'wishes.cpp',
  dependencies: rdna_emulator_dep,
)
rdna_execute_dep = declare_dependency(link_with: rdna_execute_lib, dependencies: [rdna_binary_dep, rdna_emulator_dep])

executable('fuzz-execute', 'tests/fuzz_execute.cpp', dependencies: [rdna_execute_dep, fuzz_dep])
