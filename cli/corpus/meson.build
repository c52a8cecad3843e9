cli_sources += files('commands.cpp', 'extract.cpp', 'info.cpp', 'pack.cpp')
