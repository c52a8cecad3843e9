builtin_lower_dep = declare_dependency(dependencies: builtin_abi_dep)
