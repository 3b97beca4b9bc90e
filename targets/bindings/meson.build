bindings_dep = declare_dependency(
  link_with: static_library('bindings', files('c_text.c'), dependencies: lang_dep),
  dependencies: lang_dep,
)
