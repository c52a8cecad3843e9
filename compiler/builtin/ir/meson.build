builtin_ir_lib = static_library(
  'builtin-ir',
  'builder.cpp',
  'builder_control.cpp',
  'fold.cpp',
  'ir.cpp',
  'rewriter.cpp',
  'rule_table.cpp',
  'rules.cpp',
  'ssa.cpp',
  'text.cpp',
  'validate.cpp',
  dependencies: builtin_abi_dep,
)
builtin_ir_dep = declare_dependency(link_with: builtin_ir_lib, dependencies: builtin_abi_dep)
