# Their definitions of the C library's functions must not share a unity file with calls of them.
hooks_lib = static_library(
  'hooks',
  'hooks.cpp',
  'triage/stack_trap.cpp',
  dependencies: [core_dep, dl_dep],
  override_options: ['unity=off'],
)
hook_exports = []
foreach symbol : ['getenv', 'secure_getenv', 'open', 'open64', 'openat', 'openat64', 'fopen', 'fopen64', 'dlclose', 'pthread_create']
  hook_exports += '-Wl,--export-dynamic-symbol=' + symbol
endforeach

# What a worker needs, with no compiler in it, so that tests can serve their own.
worker_lib = static_library(
  'worker',
  'libraries.cpp',
  'observer.cpp',
  'protocol.cpp',
  'serve.cpp',
  'triage/output.cpp',
  link_with: hooks_lib,
  dependencies: corpus_dep,
)
worker_dep = declare_dependency(link_with: worker_lib, link_args: hook_exports, dependencies: corpus_dep)

subdir('triage')

replay_deps = [worker_dep, rdna_execute_dep, catalogue_dep, results_dep, compilers_dep, diagnosis_dep]
replay_lib = static_library(
  'replay',
  'again.cpp',
  'batch.cpp',
  'kept.cpp',
  'launcher.cpp',
  'listings.cpp',
  'machine.cpp',
  'meter.cpp',
  'plan.cpp',
  'pool.cpp',
  'progress.cpp',
  'replay.cpp',
  'schedule.cpp',
  'selection.cpp',
  'shards.cpp',
  'summary.cpp',
  'triage/debugger.cpp',
  'triage/groups.cpp',
  'triage/pipeline_name.cpp',
  'worker_process.cpp',
  'execute/code_pair.cpp',
  'execute/executor.cpp',
  'execute/ledger.cpp',
  dependencies: [replay_deps, json_dep],
)
replay_dep = declare_dependency(link_with: replay_lib, dependencies: replay_deps)

faulty_worker = executable('faulty-worker', 'tests/faulty_worker.cpp', dependencies: [worker_dep, synthetic_dep, dl_dep])
stand_in_drivers = []
foreach variant : ['1', '2']
  stand_in_drivers += shared_module(
    'stand-in-' + variant,
    'tests/stand_in_driver.cpp',
    cpp_args: '-DVARIANT=' + variant,
    # A test loads both, which AddressSanitizer takes for one name defined twice.
    override_options: ['b_sanitize=none'],
  )
endforeach
unit_tests += [[
  'replay',
  files('tests/machine_test.cpp', 'tests/replay_test.cpp'),
  [replay_dep, synthetic_dep, test_dep],
  {'depends': [faulty_worker, stand_in_drivers], 'timeout': 300, 'suite': 'threaded'},
]]

subdir('triage/tests')
