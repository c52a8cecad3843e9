builtin_lower_lib = static_library(
  'builtin-lower',
  'descriptor_indices.cpp',
  'formats.cpp',
  'fragment_outputs.cpp',
  'locals.cpp',
  'move_varyings.cpp',
  'outputs.cpp',
  'push_constants.cpp',
  'varyings.cpp',
  'vertex_interface.cpp',
  dependencies: builtin_opt_dep,
)
builtin_lower_dep = declare_dependency(link_with: builtin_lower_lib, dependencies: builtin_opt_dep)
