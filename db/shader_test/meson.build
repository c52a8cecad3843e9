shader_test_dep = declare_dependency(
  link_with: static_library('shader-test', 'find.cpp', 'program_file.cpp', 'text.cpp', dependencies: core_dep),
  dependencies: core_dep,
)

executable('fuzz-shader-test', 'tests/fuzz_shader_test.cpp', dependencies: [shader_test_dep, fuzz_dep])

unit_tests += [['shader-test', files('tests/shader_test_test.cpp'), [shader_test_dep, test_dep], {}]]
