cli_sources += files('commands.cpp', 'failures.cpp', 'listing.cpp', 'merge.cpp', 'replay_options.cpp', 'rm.cpp', 'run.cpp', 'runs.cpp', 'worker.cpp')
