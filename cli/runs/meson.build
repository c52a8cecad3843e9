cli_sources += files('failures.cpp', 'listing.cpp', 'merge.cpp', 'replay_options.cpp', 'rm.cpp', 'run.cpp', 'runs.cpp', 'worker.cpp')
