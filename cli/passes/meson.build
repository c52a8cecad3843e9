cli_sources += files('commands.cpp', 'compile.cpp', 'passes.cpp')
