cli_sources += files('compile.cpp', 'passes.cpp')
