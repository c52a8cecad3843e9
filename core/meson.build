core_deps = [common_headers_dep, fmt_dep, threads_dep, vulkan_dep]
core_lib = static_library(
  'core',
  'compiler_table.cpp',
  'compression.cpp',
  'digest.cpp',
  'file.cpp',
  'heap_mapping.cpp',
  'gl_program.cpp',
  'identity.cpp',
  'interrupt.cpp',
  'outcome.cpp',
  'process.cpp',
  'remarks.cpp',
  'run_table.cpp',
  'secrets.cpp',
  'terminal.cpp',
  'text.cpp',
  include_directories: root_include,
  dependencies: [core_deps, xxhash_dep, zstd_dep],
)
core_dep = declare_dependency(link_with: core_lib, include_directories: root_include, dependencies: core_deps)

# What every test program links.
test_dep = declare_dependency(
  link_with: static_library(
    'test-support',
    'tests/support.cpp',
    cpp_args: ['-DSOURCE_FOLDER="@0@"'.format(meson.project_source_root())],
    dependencies: core_dep,
    build_by_default: false,
  ),
  dependencies: [core_dep, gtest_dep],
)

subdir('catalogue')

unit_tests += [['core', files('tests/core_test.cpp', 'tests/secrets_test.cpp', 'tests/spirv_test.cpp'), test_dep, {}]]
