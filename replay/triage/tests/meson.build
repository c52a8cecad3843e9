crash_stand_ins = [executable('driver-worker', 'driver_worker.cpp', dependencies: [worker_dep, synthetic_dep, dl_dep])]
foreach variant, link_args : {'lines': [], 'stripped': ['-s']}
  crash_stand_ins += shared_module(
    'crashing-' + variant,
    'crashing_driver.cpp',
    link_args: link_args,
    dependencies: threads_dep,
    override_options: ['b_sanitize=none', 'debug=true', 'optimization=2', 'unity=off'],
  )
endforeach

unit_tests += [[
  'triage',
  files('crash_test.cpp', 'words_test.cpp'),
  [replay_dep, synthetic_dep, test_dep, dependency('gmock', required: get_option('tests'), disabler: true)],
  {'depends': crash_stand_ins, 'timeout': 300},
]]
