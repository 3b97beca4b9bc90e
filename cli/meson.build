commands_lib = static_library(
  'commands',
  files(
    'build.c',
    'cache.c',
    'choices.c',
    'explain.c',
    'main.c',
    'options.c',
    'outputs.c',
    'plugin.c',
    'run.c',
    'search.c',
    'standalone.c',
    'toolchain.c',
    'tune.c',
    'tuning.c',
    'tuning_file.c',
    'variants.c',
    'workspace.c',
  ),
  c_args: [
    '-DSTNC_VERSION="@0@"'.format(meson.project_version()),
    '-DSTNC_DRIVER_LIBRARIES="@0@"'.format('", "'.join(driver_libraries)),
  ],
  dependencies: lang_dep,
)
commands_dep = declare_dependency(
  link_whole: commands_lib,
  dependencies: [bindings_dep, driver_dep, dependency('threads')],
)

cli_sources = files('compile.c')
cli_deps = [commands_dep, parser_dep, sema_dep, passes_dep, ref_dep, cuda_target_dep]
