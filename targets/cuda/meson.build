cuda_target_lib = static_library(
  'cuda_target',
  files(
    'arguments.c',
    'chain.c',
    'cuda.c',
    'groups.c',
    'nest.c',
    'stream.c',
  ),
  dependencies: c_target_dep,
)
cuda_target_dep = declare_dependency(link_with: cuda_target_lib, dependencies: c_target_dep)
