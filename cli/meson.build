mpi_cflags = []
mpi_libraries = []
if mpi_dep.found()
  mpi_flags = ['pkg-config', mpi_dep.name()]
  mpi_cflags = run_command(mpi_flags, '--cflags', check: true).stdout().split() + metis_flags
  mpi_libraries = run_command(mpi_flags, '--libs', check: true).stdout().split()
  mpi_libraries += metis_dep.found() ? ['-lmetis'] : []
endif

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
    'ranks.c',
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
    '-DSTNC_MPI_CFLAGS="@0@"'.format(' '.join(mpi_cflags)),
    '-DSTNC_MPI_LIBRARIES="@0@"'.format(' '.join(mpi_libraries)),
  ],
  dependencies: lang_dep,
)
commands_dep = declare_dependency(
  link_whole: commands_lib,
  dependencies: [bindings_dep, driver_dep, dependency('threads')],
)

cli_sources = files('compile.c')
cli_deps = [commands_dep, parser_dep, sema_dep, passes_dep, ref_dep, cuda_target_dep, traffic_dep]
