cli_sources += files('ab.cpp', 'bisect.cpp', 'commands.cpp', 'execute.cpp', 'gate.cpp', 'history.cpp', 'series.cpp', 'time.cpp')
