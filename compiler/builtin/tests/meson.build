executable('fuzz-spirv', 'fuzz_spirv.cpp', dependencies: [builtin_dep, fuzz_dep])
