ir_lib = static_library(
  'ir',
  files(
    'chain.c',
    'expr.c',
    'fold.c',
    'intern.c',
    'lanes.c',
    'linear.c',
    'loop.c',
    'mesh.c',
    'print_expr.c',
    'print_loop.c',
    'print_stage.c',
    'rewrite.c',
    'stage.c',
    'verify.c',
    'verify_loop.c',
    'walk.c',
  ),
  dependencies: [lang_dep],
)
ir_dep = declare_dependency(link_with: ir_lib, dependencies: [lang_dep])
