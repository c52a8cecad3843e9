cli_sources += files('diff.cpp', 'export.cpp', 'import.cpp', 'report.cpp', 'show.cpp', 'sides.cpp')
