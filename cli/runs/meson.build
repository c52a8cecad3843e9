cli_sources += files('commands.cpp', 'replay_options.cpp')
