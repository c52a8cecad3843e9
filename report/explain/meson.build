explain_sources = files(
  'explanation.cpp',
  'first_difference.cpp',
  'flow.cpp',
  'groups.cpp',
  'profile.cpp',
  'renumbered_diff.cpp',
  'syntax.cpp',
  'titles.cpp',
  'traits.cpp',
  'vocabulary.cpp',
)
explain_test_sources = files('tests/difference_test.cpp', 'tests/groups_test.cpp')
