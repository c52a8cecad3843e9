builtin_ir_lib = static_library(
  'builtin-ir',
  'builder.cpp',
  'builder_control.cpp',
  'fold.cpp',
  'ir.cpp',
  'range.cpp',
  'rewriter.cpp',
  'rule_table.cpp',
  'rules.cpp',
  'ssa.cpp',
  'text.cpp',
  'validate.cpp',
  dependencies: builtin_abi_dep,
)
builtin_ir_dep = declare_dependency(link_with: builtin_ir_lib, dependencies: builtin_abi_dep)

builtin_ir_test_dep = declare_dependency(
  link_with: static_library('builtin-ir-test-support', 'tests/support.cpp', dependencies: builtin_ir_dep, build_by_default: false),
  dependencies: [builtin_ir_dep, test_dep],
)
unit_tests += [['builtin-ir', files('tests/ir_test.cpp', 'tests/rules_test.cpp'), builtin_ir_test_dep, {}]]
