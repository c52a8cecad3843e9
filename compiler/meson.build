subdir('vulkan')
subdir('rdna')
subdir('builtin')
