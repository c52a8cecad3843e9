corpus_deps = [fossil_dep, shader_test_dep]
corpus_dep = declare_dependency(
  link_with: static_library('corpus', 'corpus.cpp', dependencies: corpus_deps),
  dependencies: corpus_deps,
)
