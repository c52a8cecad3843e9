vulkan_registry = custom_target(
  input: 'registry.py',
  depend_files: files('facts.py', 'facts.txt', 'needs.txt'),
  output: 'registry.inc',
  command: [python, '@INPUT@', '@OUTPUT@'],
)

vulkan_compiler_lib = static_library(
  'vulkan-compiler',
  'check_chain.cpp',
  'check_heaps.cpp',
  'check_layouts.cpp',
  'check_pipelines.cpp',
  'check_render_pass.cpp',
  'check_shaders.cpp',
  'configuration.cpp',
  'device.cpp',
  'driver_data.cpp',
  'driver_files.cpp',
  'empty_shader.cpp',
  'environment.cpp',
  'feature_choice.cpp',
  'identity.cpp',
  'instance.cpp',
  'objects.cpp',
  'pipeline_info.cpp',
  'radv/code.cpp',
  'radv/record.cpp',
  'registry.cpp',
  'shader_resources.cpp',
  'stage_setup.cpp',
  'statistics.cpp',
  'support.cpp',
  'vulkan.cpp',
  vulkan_registry,
  dependencies: [deflate_dep, driver_dep, rdna_binary_dep, simdjson_dep, spirv_listing_dep, dependency('SPIRV-Headers')],
)
vulkan_compiler_dep = declare_dependency(link_with: vulkan_compiler_lib, dependencies: driver_dep)

# A program that links jemalloc needs this file too, or no drm shim can be preloaded into it.
if jemalloc_dep.found()
  jemalloc_dep = declare_dependency(sources: files('allocator_calls.cpp'), dependencies: jemalloc_dep)
endif
