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

test(
  'builtin-mir',
  executable('builtin-mir-tests', 'tests/mir_test.cpp', dependencies: [builtin_mir_dep, test_dep], override_options: test_options),
)
