subdir('vulkan')
subdir('rdna')
subdir('builtin')

compilers_deps = [builtin_dep, vulkan_compiler_dep]
compilers_dep = declare_dependency(
  link_with: static_library('compilers', 'start.cpp', dependencies: compilers_deps),
  dependencies: compilers_deps,
)
