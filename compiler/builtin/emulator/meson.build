builtin_emulator_dep = declare_dependency(dependencies: builtin_abi_dep)
