# Every generated library holds these files, concatenated in this order.
runtime_headers = files('types.h', 'module.h', 'kernel.h', 'host.h', 'context.h')
runtime_sources = files(
  'scalar.c',
  'message.c',
  'context.c',
  'memory.c',
  'layout.c',
  'overlap.c',
  'transfer.c',
  'extent.c',
  'equations.c',
  'sizes.c',
  'binding.c',
  'map.c',
  'entries.c',
  'sparse.c',
  'points.c',
  'results.c',
  'call.c',
)
runtime_embedded = runtime_headers + runtime_sources

runtime_dep = declare_dependency(
  link_with: static_library(
    'runtime',
    runtime_sources,
    include_directories: root_include,
    dependencies: [omp_dep, m_dep],
  ),
  include_directories: root_include,
  dependencies: [omp_dep, m_dep],
)
