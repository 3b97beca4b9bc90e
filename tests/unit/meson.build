# One line for each executable: 'NAME': [what it links], built from test_NAME.c and main.c.
unit_tests = {
  'source': [lang_dep],
  'diagnostics': [lang_dep],
  'lexer': [parser_dep],
  'parser': [parser_dep],
  'syntax_errors': [parser_dep],
  'modules': [parser_dep],
  'expr': [ir_dep],
  'sema': [parser_dep, sema_dep],
  'elementary_math': [runtime_dep],
  'c_text': [bindings_dep],
  'host_names': [bindings_dep],
  'host_binding': [runtime_dep],
  'host_call': [runtime_dep],
  'host_layouts': [runtime_dep],
  'host_memory': [
    runtime_dep,
    declare_dependency(link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc'),
  ],
  'host_sizes': [runtime_dep],
  'driver': [driver_dep],
  'driver_formats': [driver_dep],
  'search': [declare_dependency(sources: files('../../cli/search.c'))],
}

unit_main = static_library('unit_main', 'main.c', dependencies: [check_dep, glib_dep])

foreach name, parts : unit_tests
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    link_with: unit_main,
    dependencies: [check_dep, glib_dep, parts],
  )
  test(name, program, suite: 'unit', timeout: 120)
endforeach
