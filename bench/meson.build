benchmark_tools = [
  executable('generate-archive', 'generate_archive.cpp', dependencies: [fossil_dep, synthetic_dep], build_by_default: false),
  executable('idle-worker', 'idle_worker.cpp', dependencies: [jemalloc_dep, worker_dep], build_by_default: false),
  executable('plant-faults', 'plant_faults.cpp', dependencies: [jemalloc_dep, rdna_execute_dep, replay_dep], build_by_default: false),
]
alias_target('benchmark-tools', benchmark_tools)
