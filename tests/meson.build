subdir('unit')

executable('list_builtins', 'list_builtins.c', dependencies: sema_dep)
