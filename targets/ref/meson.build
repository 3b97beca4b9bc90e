ref_lib = static_library(
  'ref',
  files(
    'evaluate.c',
    'execute.c',
    'ref.c',
  ),
  dependencies: [abi_dep],
)
ref_dep = declare_dependency(link_with: ref_lib, dependencies: [abi_dep])
