builtin_select_deps = [builtin_mir_dep, builtin_opt_dep]
builtin_select_lib = static_library(
  'builtin-select',
  'arithmetic.cpp',
  'booleans.cpp',
  'image.cpp',
  'lanes.cpp',
  'memory.cpp',
  'operands.cpp',
  'select.cpp',
  dependencies: builtin_select_deps,
)
builtin_select_dep = declare_dependency(link_with: builtin_select_lib, dependencies: builtin_select_deps)

unit_tests += [['builtin-select', files('tests/select_test.cpp'), [builtin_select_dep, test_dep], {}]]
