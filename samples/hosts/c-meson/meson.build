project('plate', 'c', default_options: ['buildtype=release'])

heat = custom_target(
  input: 'heat.stn',
  output: ['heat.c', 'heat.h', 'heat.py', 'heat.f90'],
  depfile: 'heat.d',
  command: [find_program('stnc'), 'emit', '@INPUT@', '-o', '@OUTDIR@', '--depfile', '@DEPFILE@'],
)

cc = meson.get_compiler('c')
executable(
  'plate',
  ['main.c', heat[0], heat[1]],
  c_args: cc.get_supported_arguments('-march=native', '-fno-math-errno'),
  dependencies: [dependency('openmp'), cc.find_library('m')],
)
