test(
  'builtin-proof',
  executable(
    'builtin-proof-tests',
    'encoding_test.cpp',
    'operations_test.cpp',
    'random_test.cpp',
    'shaders_test.cpp',
    dependencies: [builtin_proof_dep, llvm_oracle_dep, fossil_dep, test_dep],
    override_options: test_options,
  ),
  depends: sample_archives,
  priority: 10,
  suite: ['slow', 'proof'],
  timeout: 900,
)

test('prove-do-loops', prove, args: files('do_loops.comp'))
