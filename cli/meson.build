cli_sources = files('command.cpp', 'complete.cpp', 'help.cpp', 'manual.cpp', 'parse.cpp')
subdir('runs')
subdir('reports')
subdir('automation')
subdir('corpus')
subdir('passes')

cli_deps = [builtin_dep, catalogue_dep, ci_dep, fossil_dep, reduce_dep, replay_dep, report_dep, results_dep, tables_dep, vulkan_compiler_dep]
cli_dep = declare_dependency(
  link_with: static_library('cli', cli_sources, dependencies: [cli_deps, options_dep]),
  dependencies: cli_deps,
)

install_data('completion/fossilstat.bash', rename: 'fossilstat', install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('completion/fossilstat.fish', install_dir: get_option('datadir') / 'fish/vendor_completions.d')
# Debian's zsh looks for packages' functions in one folder, and for locally installed ones in another.
zsh_folder = get_option('prefix') == '/usr' ? 'zsh/vendor-completions' : 'zsh/site-functions'
install_data('completion/fossilstat.zsh', rename: '_fossilstat', install_dir: get_option('datadir') / zsh_folder)
