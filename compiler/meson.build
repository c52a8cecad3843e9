subdir('vulkan')
subdir('builtin')
