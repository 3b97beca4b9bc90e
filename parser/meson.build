bison = find_program('bison', version: '>= 3.7')
re2c = find_program('re2c')

grammar = custom_target(
  'grammar',
  input: 'grammar.y',
  output: ['grammar.c', 'grammar.h'],
  command: [bison, '-Wall', '-Werror', '--defines=@OUTPUT1@', '--output=@OUTPUT0@', '@INPUT@'],
)

lexer = custom_target(
  'lexer',
  input: 'lexer.re',
  output: 'lexer.c',
  command: [re2c, '-W', '--utf-8', '--no-generation-date', '--output', '@OUTPUT@', '@INPUT@'],
)

parser_lib = static_library(
  'parser',
  files('build.c', 'depth.c', 'literals.c', 'modules.c', 'parser.c', 'syntax_error.c', 'tokens.c'),
  grammar,
  lexer,
  dependencies: lang_dep,
)
parser_dep = declare_dependency(link_with: parser_lib, sources: grammar[1], dependencies: lang_dep)
