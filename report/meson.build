report_deps = [catalogue_dep, results_dep, tables_dep]
subdir('explain')
report_lib = static_library(
  'report',
  explain_sources,
  'add_up.cpp',
  'assembly_diff.cpp',
  'compare.cpp',
  'comparison.cpp',
  'escape.cpp',
  'evidence.cpp',
  'find_shaders.cpp',
  'histogram.cpp',
  'match_archives.cpp',
  'match_shaders.cpp',
  'match_statistics.cpp',
  'notes.cpp',
  'number.cpp',
  'program_summary.cpp',
  'ranking.cpp',
  'side.cpp',
  'render/commit.cpp',
  'render/explanation.cpp',
  'render/fossil.cpp',
  'render/json.cpp',
  'render/markdown.cpp',
  'render/omissions.cpp',
  'render/shader.cpp',
  'render/shader_db.cpp',
  'render/text.cpp',
  dependencies: [report_deps, boost_dep, json_dep],
)
subdir('html')
report_dep = declare_dependency(link_with: [html_lib, report_lib], dependencies: report_deps)

unit_tests += [[
  'report',
  files('tests/compare_test.cpp', 'tests/html_test.cpp', 'tests/render_test.cpp'),
  [report_dep, json_dep, test_dep],
  {'suite': 'threaded'},
]]

unit_tests += [['explain', explain_test_sources, [report_dep, test_dep], {}]]

fuzz_first_lines = {'csv': 'Database,Pipeline type,Pipeline hash,Executable name,Instructions,Hash,Other', 'log': ''}
foreach name, line : fuzz_first_lines
  executable(
    'fuzz-' + name,
    'tests/fuzz_results.cpp',
    cpp_args: '-DFIRST_LINE="@0@"'.format(line),
    dependencies: [report_dep, fuzz_dep],
  )
endforeach
