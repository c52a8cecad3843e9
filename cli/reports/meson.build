cli_sources += files('commands.cpp', 'diff.cpp', 'export.cpp', 'import.cpp', 'report.cpp', 'show.cpp', 'sides.cpp')
