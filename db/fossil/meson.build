fossil_sources = files(
  'applications.cpp',
  'archive.cpp',
  'archive_file.cpp',
  'bytes.cpp',
  'consistency.cpp',
  'container.cpp',
  'decode.cpp',
  'encode.cpp',
  'entry.cpp',
  'family.cpp',
  'find.cpp',
  'graph.cpp',
  'json.cpp',
  'listing.cpp',
  'load.cpp',
  'manifest.cpp',
  'pack/pack.cpp',
  'pack/pipelines.cpp',
  'pack/reflect.cpp',
  'pack/stand_ins.cpp',
  'references.cpp',
  'route.cpp',
  'schema_chains.cpp',
  'schema_heaps.cpp',
  'schema_objects.cpp',
  'spool.cpp',
  'steam.cpp',
  'writer.cpp',
  'zip.cpp',
)
fossil_deps = [core_dep, boost_dep, deflate_dep, minizip_dep, simdjson_dep, threads_dep]
fossil_dep = declare_dependency(
  link_with: static_library('fossil', fossil_sources, dependencies: fossil_deps),
  dependencies: core_dep,
)

synthetic_dep = declare_dependency(
  link_with: static_library('synthetic', 'tests/synthetic.cpp', dependencies: fossil_dep, build_by_default: false),
  dependencies: fossil_dep,
)

subdir('tests')
