subdir('runtime')

abi_dep = declare_dependency(
  link_with: static_library('abi', files('abi.c'), dependencies: ir_dep),
  dependencies: [ir_dep, runtime_dep],
)

subdir('driver')
subdir('bindings')
subdir('ref')
subdir('c')
