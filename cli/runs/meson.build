cli_sources += files(
  'debug.cpp',
  'failures.cpp',
  'listing.cpp',
  'merge.cpp',
  'reduce.cpp',
  'replay_options.cpp',
  'rm.cpp',
  'run.cpp',
  'runs.cpp',
  'worker.cpp',
)
