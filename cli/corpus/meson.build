cli_sources += files('extract.cpp', 'info.cpp', 'pack.cpp')
