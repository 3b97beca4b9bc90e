project(
  'stnc',
  'c',
  version: '0.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  # Constant folding and the interpreter must round exactly as generated code does.
  '-ffp-contract=off',
  '-Wno-missing-field-initializers',
  language: 'c',
)

# Includes name their folder, as in "lang/ast.h". lang_dep and glib_dep carry this along.
root_include = include_directories('.')

glib_dep = declare_dependency(
  include_directories: root_include,
  dependencies: [
    dependency('glib-2.0', include_type: 'system'),
    dependency('gio-2.0', include_type: 'system'),
    dependency('gmodule-no-export-2.0', include_type: 'system'),
  ],
)
isl_dep = dependency('isl')
check_dep = dependency('check', required: get_option('tests'))
omp_dep = dependency('openmp')
m_dep = cc.find_library('m')

# stnc links with neither of these. It passes their flags on to the libraries that it builds.
mpi_dep = dependency('mpi-c', 'ompi-c', 'mpich', required: get_option('mpi'), include_type: 'system')
metis_dep = cc.find_library('metis', has_headers: 'metis.h', required: get_option('metis'))
metis_flags = metis_dep.found() ? ['-DSTN_METIS'] : []

# stnc finds its own files by their path from its executable; see lang/installation.c.
own_dirs = {'data': get_option('datadir') / 'stnc', 'lib': get_option('libdir') / 'stnc'}
relative_path = ['realpath', '--canonicalize-missing', '--no-symlinks', '--relative-to']
from_bin = {}
foreach kind, dir : own_dirs
  ends = [get_option('prefix') / get_option('bindir'), get_option('prefix') / dir]
  from_bin += {kind: run_command(relative_path, ends, check: true).stdout().strip()}
endforeach

subdir('lang')
subdir('parser')
subdir('ir')
subdir('sema')
subdir('passes')
subdir('targets')
subdir('cli')

stnc = executable('stnc', cli_sources, dependencies: cli_deps, install: true)
meson.override_find_program('stnc', stnc)

# In a build folder, its own files are beside it.
foreach path : [meson.current_source_dir() / 'stdlib', driver_object.full_path()]
  run_command('ln', '--symbolic', '--force', path, meson.current_build_dir(), check: true)
endforeach

subdir('packaging')
if check_dep.found()
  subdir('tests')
endif
