# Every generated library holds these files, concatenated in this order.
runtime_headers = files(
  '../../lang/scalar_math.h',
  'types.h',
  'module.h',
  'kernel.h',
  'host.h',
  'context.h',
  'execute.h',
  'nest.h',
  'chain.h',
  'walker.h',
  'vector.h',
  'generated.h',
)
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
  'journal.c',
  'require.c',
  'nest.c',
  'tile_plan.c',
  'tile_shape.c',
  'tile_copy.c',
  'tile_walk.c',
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
