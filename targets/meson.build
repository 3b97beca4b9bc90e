subdir('runtime')

abi_dep = declare_dependency(
  link_with: static_library('abi', files('abi.c'), dependencies: ir_dep),
  dependencies: [ir_dep, runtime_dep],
)

subdir('bindings')
subdir('driver')
subdir('ref')
subdir('c')
subdir('cuda')
subdir('traffic')
