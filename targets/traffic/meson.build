traffic_dep = declare_dependency(
  link_with: static_library('traffic', files('exchanges.c', 'traffic.c'), dependencies: abi_dep),
  dependencies: abi_dep,
)
