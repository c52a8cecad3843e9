project(
  'fossilstat',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=2', 'optimization=2', 'debug=false', 'b_staticpic=false', 'unity_size=12'],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  '-DFOSSILSTAT_VERSION="@0@"'.format(meson.project_version()),
  '-DVK_NO_PROTOTYPES',
  # Vulkan's structures are filled by naming the few members that matter.
  '-Wno-missing-field-initializers',
  # Constant folding and the emulator must round each operation by itself, on every host.
  '-ffp-contract=off',
  language: 'cpp',
)
if cpp.get_id() == 'gcc'
  # These fire inside libstdc++ once it is inlined, on correct code.
  add_project_arguments(
    '-Wno-restrict', '-Wno-maybe-uninitialized', '-Wno-stringop-overflow', '-Wno-stringop-overread', '-Wno-array-bounds',
    language: 'cpp',
  )
endif
# A compiler's identity is made of build ids.
add_project_link_arguments('-Wl,--build-id=sha1', language: 'cpp')

root_include = include_directories('.')
data_folder = get_option('datadir') / 'fossilstat'
python = find_program('python3')
# custom_target(input: FILE, output: 'NAME.inc', command: embed) gives FILE's bytes as a string literal.
embed = [python, files('tools/embed.py'), '@INPUT@', '@OUTPUT@']

boost_dep = dependency('boost')
deflate_dep = dependency('libdeflate')
dl_dep = dependency('dl')
fmt_dep = dependency('fmt')
jemalloc_dep = dependency('jemalloc', required: get_option('jemalloc').disable_auto_if(get_option('b_sanitize') != 'none'))
json_dep = dependency('nlohmann_json')
cpp.has_header('kainjow/mustache.hpp', required: true)
minizip_dep = dependency('minizip')
options_dep = dependency('boost', modules: ['program_options'])
simdjson_dep = dependency('simdjson')
sqlite_dep = dependency('sqlite3')
threads_dep = dependency('threads')
toml_dep = dependency('tomlplusplus')
vulkan_dep = dependency('vulkan').partial_dependency(compile_args: true, includes: true)
xxhash_dep = dependency('libxxhash')
zstd_dep = dependency('libzstd')
gtest_dep = dependency('gtest', main: true, required: get_option('tests'), disabler: true)

# Tests spend their time in the libraries, so their own code is built for a quick build.
test_options = ['optimization=0']
# Each folder adds its test program: a name, the sources, the dependencies and test()'s options.
unit_tests = []

# CI's sanitizer builds would spend a quarter of their time reading the same headers. No other build has them included
# for it, so a missing include still shows.
common_headers_dep = declare_dependency()
if cpp.get_id() == 'clang' and get_option('optimization') == '0' and get_option('b_sanitize') != 'none'
  common_headers = custom_target(
    input: 'tools/common_headers.h',
    output: 'common_headers.pch',
    command: [
      cpp.cmd_array(), '-std=c++20', '-pthread', '-ffp-contract=off', '-fsanitize=' + get_option('b_sanitize'),
      '-DVK_NO_PROTOTYPES', '-D_FILE_OFFSET_BITS=64', '-fpch-instantiate-templates', '-xc++-header', '@INPUT@', '-o', '@OUTPUT@',
    ],
  )
  common_headers_dep = declare_dependency(compile_args: ['-include-pch', common_headers.full_path()], sources: common_headers)
endif

# With -Dfuzz=true: executable('fuzz-NAME', SOURCE, dependencies: [..., fuzz_dep]).
fuzz_dep = disabler()
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
  fuzz_dep = declare_dependency(link_args: '-fsanitize=fuzzer')
endif

subdir('core')
subdir('db/fossil')
subdir('db/shader_test')
subdir('db/corpus')
subdir('db/tables')
subdir('db/results')
subdir('compiler')
subdir('replay')
subdir('report')
subdir('ci')
subdir('cli')

fossilstat = executable('fossilstat', 'cli/main.cpp', dependencies: [jemalloc_dep, cli_dep], install: true)

custom_target(
  output: 'fossilstat.1',
  command: [fossilstat, '--manual'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
doc_folder = get_option('datadir') / 'doc/fossilstat'
install_data('CHANGELOG.md', 'README.md', 'LICENSE', install_dir: doc_folder)
install_subdir('docs', install_dir: doc_folder)
# What the docs link to.
install_data('core/catalogue/statistics.tsv', install_dir: doc_folder / 'core/catalogue')
install_symlink('templates', pointing_to: '../../../fossilstat/templates', install_dir: doc_folder / 'ci')

subdir('samples')

add_test_setup('cached', env: {'FOSSILSTAT_CACHE': meson.current_build_dir() / 'test-cache'}, is_default: true)
foreach each : unit_tests
  test(each[0], executable(each[0] + '-tests', each[1], dependencies: each[2], override_options: test_options), kwargs: each[3])
endforeach

# These run the program itself, on the packed samples.
command_test_depends = [fossilstat, sample_archives]
subdir('compiler/builtin/backend/tests')
subdir('compiler/builtin/proof/tests')
subdir('compiler/gl/tests')
subdir('compiler/vulkan/tests')
subdir('cli/runs/tests')
subdir('cli/reports/tests')
subdir('cli/automation/tests')
subdir('cli/corpus/tests')
subdir('cli/passes/tests')

subdir('bench')

test('count-tests', python, args: files('tools/tests/count_tests_test.py'))
