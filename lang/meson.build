lang_lib = static_library(
  'lang',
  files('arena.c', 'diagnostics.c', 'operators.c', 'source.c', 'type.c'),
  dependencies: [glib_dep, m_dep],
)
lang_dep = declare_dependency(link_with: lang_lib, dependencies: [glib_dep, m_dep])
