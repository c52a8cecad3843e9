# What needs no worker and no store. The rest of this folder is built with its parent.
diagnosis_lib = static_library(
  'diagnosis',
  'diagnosis.cpp',
  'last_words.cpp',
  'stack.cpp',
  'symbols.cpp',
  dependencies: [core_dep, dependency('libdw'), dependency('libelf')],
)
diagnosis_dep = declare_dependency(link_with: diagnosis_lib)

reduce_lib = static_library(
  'reduce',
  'reduce/bundle.cpp',
  'reduce/reduction.cpp',
  'reduce/spirv_edits.cpp',
  'reduce/spirv_module.cpp',
  'reduce/spirv_tools.cpp',
  cpp_args: '-DSPV_ENABLE_UTILITY_CODE',
  dependencies: fossil_dep,
)
reduce_dep = declare_dependency(link_with: reduce_lib, dependencies: fossil_dep)
