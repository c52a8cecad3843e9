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

# LLVM's assembler and compiler, for the tests that take a second opinion. The listings are in version 15's syntax.
llvm_mc = find_program('llvm-mc-15', required: false)
llc = find_program('llc-15', required: false)
if llvm_mc.found() and llc.found()
  builtin_llvm_dep = declare_dependency(
    link_with: static_library(
      'builtin-llvm',
      'tests/llvm.cpp',
      cpp_args: ['-DLLVM_MC="@0@"'.format(llvm_mc.full_path()), '-DLLC="@0@"'.format(llc.full_path())],
      dependencies: core_dep,
      build_by_default: false,
    ),
  )
else
  warning('llvm-15 is not installed, so the tests of the encoder and the emulator are left out')
  builtin_llvm_dep = disabler()
endif

test(
  'rdna-isa',
  executable(
    'rdna-isa-tests',
    'tests/isa_test.cpp',
    dependencies: [rdna_isa_dep, builtin_llvm_dep, test_dep],
    override_options: test_options,
  ),
)
