subdir('isa')
subdir('emulator')
