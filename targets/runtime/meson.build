# Every generated library holds these files, concatenated in this order. They are both C and C++.
shared_headers = files(
  '../../lang/inline.h',
  '../../lang/math_constants.h',
  '../../lang/elementary_math.h',
  '../../lang/scalar_math.h',
  '../../lang/mesh_tables.h',
  'types.h',
  'module.h',
  'scalar.h',
  'kernel.h',
  'host.h',
  'distributor.h',
  'context.h',
  'processor.h',
  'execute.h',
  'nest.h',
  'generated.h',
  'axes.h',
  'team.h',
  'mesh/mesh.h',
)
shared_sources = files(
  'message.c',
  'context.c',
  'memory.c',
  'memo.c',
  'processor.c',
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
  'mesh/inspect.c',
  'mesh/graph.c',
  'mesh/order.c',
  'mesh/levels.c',
  'mesh/pack.c',
  'mesh/chunks.c',
  'mesh/stretches.c',
)

cpu_headers = files(
  'chain.h',
  'walker.h',
  'vector.h',
  'vector_gather.h',
  'vector_integers.h',
  'vector_math.h',
  'mesh/executors.h',
)
cpu_sources = files(
  'wavefront.c',
  'tile_plan.c',
  'tile_shape.c',
  'tile_copy.c',
  'tile_ghosts.c',
  'tile_points.c',
  'tile_prefetch.c',
  'tile_task.c',
  'tile.c',
  'tile_walk.c',
  'mesh/fronts.c',
  'mesh/queue.c',
  'mesh/together.c',
)
cpu_runtime = shared_headers + cpu_headers + shared_sources + cpu_sources

cuda_runtime = shared_headers + shared_sources + files(
  'cuda/device.cuh',
  'cuda/device.cu',
  'cuda/launch.cuh',
  'cuda/spaces.cu',
  'cuda/copy.cu',
  'cuda/thread.cuh',
  'cuda/totals.cuh',
  'cuda/scatter.cuh',
  'cuda/stream.cuh',
  'cuda/stream_shape.cu',
)

# A library for MPI has these as well. The plans call no MPI, and also serve `stnc explain`.
rank_plans = files('ranks/blocks.c', 'ranks/pieces.c')
rank_sources = files(
  'ranks/link.c',
  'ranks/agree.c',
  'ranks/messages.c',
  'ranks/exchange.c',
  'ranks/share.c',
  'ranks/combine.c',
  'ranks/partition.c',
  'ranks/graph.c',
  'ranks/ghosts.c',
  'ranks/local_spaces.c',
  'ranks/halo.c',
  'ranks/enter.c',
  'ranks/queries.c',
  'ranks/stated.c',
  'ranks/whole.c',
)
rank_runtime = files('ranks/blocks.h', 'ranks/share.h', 'ranks/ranks.h') + rank_plans + rank_sources
rank_tiles = files('ranks/tiles.h', 'ranks/tiles.c', 'ranks/chain.c')

# Nothing links with this. It puts the files before the compiler's warnings and the linter.
if mpi_dep.found()
  static_library(
    'ranks',
    rank_sources + files('ranks/chain.c'),
    c_args: metis_flags,
    include_directories: root_include,
    dependencies: [mpi_dep, omp_dep],
  )
endif

runtime_lib = static_library(
  'runtime',
  shared_sources + cpu_sources + rank_plans + files('ranks/tiles.c'),
  include_directories: root_include,
  dependencies: [omp_dep, m_dep],
)
runtime_dep = declare_dependency(
  link_with: runtime_lib,
  include_directories: root_include,
  dependencies: [omp_dep, m_dep],
)
