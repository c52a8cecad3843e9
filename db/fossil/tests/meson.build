handmade_dep = declare_dependency(
  link_with: static_library('handmade', 'handmade.cpp', dependencies: fossil_dep, build_by_default: false),
  dependencies: fossil_dep,
)

foreach parser : ['archive', 'pipeline', 'reflection']
  executable('fuzz-' + parser, 'fuzz_@0@.cpp'.format(parser), dependencies: [handmade_dep, fuzz_dep])
endforeach

test(
  'fossil',
  executable(
    'fossil-tests',
    'archive_test.cpp',
    'damage_test.cpp',
    'pack_test.cpp',
    'schema_test.cpp',
    'split_test.cpp',
    'zip_test.cpp',
    dependencies: [handmade_dep, json_dep, minizip_dep, synthetic_dep, test_dep],
    override_options: test_options,
  ),
  timeout: 300,
)
