builtin_ir_dep = declare_dependency(dependencies: builtin_abi_dep)
