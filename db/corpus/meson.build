corpus_dep = declare_dependency(
  link_with: static_library('corpus', 'corpus.cpp', dependencies: fossil_dep),
  dependencies: fossil_dep,
)
