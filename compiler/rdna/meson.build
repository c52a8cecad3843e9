subdir('isa')
subdir('emulator')
subdir('execute')
