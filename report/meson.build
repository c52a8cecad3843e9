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
  'html/assembly.cpp',
  'html/page.cpp',
  'html/shader_data.cpp',
  'html/template.cpp',
  'render/commit.cpp',
  'render/explanation.cpp',
  'render/fossil.cpp',
  'render/json.cpp',
  'render/markdown.cpp',
  'render/omissions.cpp',
  'render/shader.cpp',
  'render/shader_db.cpp',
  'render/text.cpp',
  custom_target(input: 'html/page.css', output: 'page_css.inc', command: embed),
  custom_target(input: 'html/page.html', output: 'page_html.inc', command: embed),
  custom_target(input: 'html/page.js', output: 'page_js.inc', command: embed),
  dependencies: [report_deps, boost_dep, json_dep],
)
report_dep = declare_dependency(link_with: report_lib, dependencies: report_deps)

unit_tests += [[
  'report',
  files('tests/compare_test.cpp', 'tests/render_test.cpp'),
  [report_dep, test_dep],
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
