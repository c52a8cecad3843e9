builtin_mir_lib = static_library(
  'builtin-mir',
  'builder.cpp',
  'fields.cpp',
  'hardware.cpp',
  'mir.cpp',
  'parse.cpp',
  'print.cpp',
  'validate.cpp',
  dependencies: builtin_abi_dep,
)
builtin_mir_dep = declare_dependency(link_with: builtin_mir_lib, dependencies: builtin_abi_dep)

unit_tests += [['builtin-mir', files('tests/mir_test.cpp'), [builtin_mir_dep, test_dep], {}]]
