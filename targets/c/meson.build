c_target_lib = static_library(
  'c_target',
  files(
    'c.c',
    'captures.c',
    'chain.c',
    'failure.c',
    'group.c',
    'lane_loop.c',
    'mesh.c',
    'nest.c',
    'probe.c',
    'results.c',
    'scalar_expr.c',
    'scalar_stmt.c',
    'step.c',
    'totals.c',
    'vectors.c',
    'writer.c',
  ),
  dependencies: [abi_dep, bindings_dep],
)
c_target_dep = declare_dependency(link_with: c_target_lib, dependencies: [abi_dep, bindings_dep])
