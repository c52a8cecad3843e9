builtin_combine_lib = static_library(
  'builtin-combine',
  'addends.cpp',
  'constants.cpp',
  'dataflow.cpp',
  'descriptor_loads.cpp',
  'extracts.cpp',
  'fuse.cpp',
  'halves.cpp',
  'inputs.cpp',
  'outputs.cpp',
  'passes.cpp',
  'patterns.cpp',
  'shared_pairs.cpp',
  dependencies: builtin_mir_dep,
)
builtin_combine_dep = declare_dependency(link_with: builtin_combine_lib, dependencies: builtin_mir_dep)

unit_tests += [['builtin-combine', files('tests/combine_test.cpp'), [builtin_combine_dep, test_dep], {}]]
