subdir('unit')
subdir('libfuzzer')

executable('list_builtins', 'list_builtins.c', dependencies: sema_dep)
