subdir('abi')
subdir('ir')
subdir('mir')
subdir('opt')
subdir('spirv')
subdir('lower')
subdir('select')
subdir('combine')
subdir('backend')

builtin_deps = [builtin_backend_dep, builtin_combine_dep, builtin_lower_dep, builtin_select_dep, builtin_spirv_dep]
builtin_lib = static_library(
  'builtin',
  'builtin_compiler.cpp',
  'graphics_state.cpp',
  'machine_code.cpp',
  'passes.cpp',
  'pipeline_input.cpp',
  'program.cpp',
  'resource_access.cpp',
  dependencies: [builtin_deps, rdna_binary_dep, spirv_listing_dep],
)
builtin_dep = declare_dependency(link_with: builtin_lib, dependencies: builtin_deps)

subdir('proof')
subdir('tests')
