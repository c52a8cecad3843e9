cli_sources += files('extract.cpp', 'info.cpp', 'named_pipeline.cpp', 'pack.cpp', 'programs.cpp')
