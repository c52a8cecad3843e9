builtin_isa_lib = static_library('builtin-isa', 'instruction.cpp', 'opcode.cpp', dependencies: core_dep)
builtin_isa_dep = declare_dependency(link_with: builtin_isa_lib, dependencies: core_dep)
