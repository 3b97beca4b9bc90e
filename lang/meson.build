lang_lib = static_library(
  'lang',
  files(
    'arena.c',
    'ast_walk.c',
    'diagnostics.c',
    'encoding.c',
    'foreign.c',
    'installation.c',
    'operators.c',
    'source.c',
    'type.c',
  ),
  c_args: [
    '-DSTNC_BIN_TO_DATA="@0@"'.format(from_bin['data']),
    '-DSTNC_BIN_TO_LIB="@0@"'.format(from_bin['lib']),
  ],
  dependencies: [glib_dep, m_dep],
)
lang_dep = declare_dependency(link_with: lang_lib, dependencies: [glib_dep, m_dep])
