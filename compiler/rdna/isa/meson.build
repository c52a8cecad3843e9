rdna_isa_lib = static_library(
  'rdna-isa',
  'buffer_format.cpp',
  'encoding.cpp',
  'instruction.cpp',
  'opcode.cpp',
  'rules.cpp',
  'text.cpp',
  dependencies: core_dep,
)
rdna_isa_dep = declare_dependency(link_with: rdna_isa_lib, dependencies: core_dep)

# LLVM's assembler and compiler, for the tests that take a second opinion.
llvm_oracle_dep = declare_dependency(
  link_with: static_library('llvm-oracle', 'tests/llvm.cpp', dependencies: rdna_isa_dep, build_by_default: false),
)
