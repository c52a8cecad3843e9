builtin_ir_lib = static_library('builtin-ir', 'ir.cpp', dependencies: builtin_abi_dep)
builtin_ir_dep = declare_dependency(link_with: builtin_ir_lib, dependencies: builtin_abi_dep)
