builtin_opt_lib = static_library(
  'builtin-opt',
  'analysis.cpp',
  'divergence.cpp',
  'expand.cpp',
  'expand_arithmetic.cpp',
  'expand_division.cpp',
  'hoist.cpp',
  'if_convert.cpp',
  'image_sizes.cpp',
  'merge_accesses.cpp',
  'offsets.cpp',
  'passes.cpp',
  'pressure.cpp',
  'reload.cpp',
  'reuse_loads.cpp',
  'scalar_bytes.cpp',
  'shared_scalars.cpp',
  'simplify.cpp',
  'sink.cpp',
  'uniform_reductions.cpp',
  'unroll.cpp',
  dependencies: builtin_ir_dep,
)
builtin_opt_dep = declare_dependency(link_with: builtin_opt_lib, dependencies: builtin_ir_dep)

unit_tests += [[
  'builtin-opt',
  files('tests/execution_test.cpp', 'tests/passes_test.cpp', 'tests/shared_scalars_test.cpp', 'tests/uniformity_test.cpp'),
  [builtin_opt_dep, builtin_ir_test_dep],
  {},
]]
