cli_sources += files('diff.cpp', 'explain.cpp', 'export.cpp', 'import.cpp', 'listings.cpp', 'report.cpp', 'show.cpp', 'sides.cpp')
