# What real drivers of any API need.
driver_deps = [catalogue_dep, core_dep, dl_dep]
driver_dep = declare_dependency(
  link_with: static_library('driver', 'printed.cpp', 'search_paths.cpp', 'shim.cpp', dependencies: driver_deps),
  dependencies: driver_deps,
)

spirv_listing_deps = [core_dep, dependency('SPIRV-Tools')]
spirv_listing_dep = declare_dependency(
  link_with: static_library('spirv-listing', 'spirv_listing.cpp', dependencies: spirv_listing_deps),
  dependencies: spirv_listing_deps,
)

subdir('rdna')
subdir('vulkan')
subdir('gl')
subdir('builtin')

compilers_deps = [builtin_dep, gl_compiler_dep, vulkan_compiler_dep]
compilers_dep = declare_dependency(
  link_with: static_library('compilers', 'start.cpp', dependencies: compilers_deps),
  dependencies: compilers_deps,
)
