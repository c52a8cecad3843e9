builtin_opt_lib = static_library(
  'builtin-opt',
  'analysis.cpp',
  'divergence.cpp',
  'expand.cpp',
  'expand_arithmetic.cpp',
  'expand_division.cpp',
  'if_convert.cpp',
  'merge_accesses.cpp',
  'passes.cpp',
  'simplify.cpp',
  'sink.cpp',
  'unroll.cpp',
  dependencies: builtin_ir_dep,
)
builtin_opt_dep = declare_dependency(link_with: builtin_opt_lib, dependencies: builtin_ir_dep)

test(
  'builtin-opt',
  executable(
    'builtin-opt-tests',
    'tests/execution_test.cpp',
    'tests/passes_test.cpp',
    dependencies: [builtin_opt_dep, builtin_ir_test_dep],
    override_options: test_options,
  ),
)
