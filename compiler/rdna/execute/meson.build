# Compilers need only the first of these.
rdna_binary_dep = declare_dependency(
  link_with: static_library('rdna-binary', 'binary.cpp', dependencies: core_dep),
  dependencies: core_dep,
)
