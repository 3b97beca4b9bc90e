python = find_program('python3')
embedded_texts = {
  'embedded_types': files('../runtime/types.h'),
  'embedded_cpu_runtime': cpu_runtime,
  'embedded_cuda_runtime': cuda_runtime,
  'embedded_rank_runtime': rank_runtime,
  'embedded_rank_tiles': rank_tiles,
  'embedded_python': files('support.py'),
  'template_c_header': files('templates/header.h.in'),
  'template_c_wrappers': files('templates/wrappers.c.in', 'templates/python_call.c.in'),
  'template_cuda_declarations': files('templates/cuda.h.in'),
  'template_cuda_wrappers': files('templates/cuda.c.in'),
  'template_rank_declarations': files('templates/ranks.h.in'),
  'template_rank_wrappers': files('templates/ranks.c.in'),
  'template_rank_interfaces': files('templates/ranks_interfaces.f90.in'),
  'template_rank_procedures': files('templates/ranks_procedures.f90.in'),
  'template_fortran': files('templates/module.f90.in'),
}
embed_arguments = []
foreach name, texts : embedded_texts
  embed_arguments += ['--text', name, texts]
endforeach

# Meson rebuilds a target when a file in its command changes.
embedded_c = custom_target(
  'embedded',
  output: 'embedded.c',
  command: [python, files('embed.py'), '@OUTPUT@', embed_arguments],
)

bindings_lib = static_library(
  'bindings',
  files(
    'c_api.c',
    'c_header.c',
    'c_source.c',
    'c_tables.c',
    'c_text.c',
    'describe.c',
    'exports.c',
    'fortran.c',
    'fortran_spaces.c',
    'fortran_writer.c',
    'names.c',
    'pkg_config.c',
    'python.c',
    'reserved.c',
    'template.c',
  ),
  embedded_c,
  dependencies: lang_dep,
)
bindings_dep = declare_dependency(link_with: bindings_lib, dependencies: lang_dep)
