builtin_abi_dep = declare_dependency(
  link_with: static_library('builtin-abi', 'abi.cpp', 'layout.cpp', 'stage.cpp', dependencies: rdna_isa_dep),
  dependencies: rdna_isa_dep,
)
