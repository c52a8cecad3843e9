builtin_ir_lib = static_library('builtin-ir', 'ir.cpp', dependencies: core_dep)
builtin_ir_dep = declare_dependency(link_with: builtin_ir_lib, dependencies: core_dep)
