driver_sources = files(
  'array.c',
  'driver.c',
  'fault.c',
  'format.c',
  'help.c',
  'inputs.c',
  'interrupt.c',
  'invocation.c',
  'mtx.c',
  'npy.c',
  'npy_header.c',
  'number.c',
  'output_file.c',
  'picture/canvas.c',
  'picture/colours.c',
  'picture/picture.c',
  'picture/plot.c',
  'picture/scale.c',
  'picture/style.c',
  'png.c',
  'png_reader.c',
  'program.c',
  'progress.c',
  'results.c',
  'run.c',
  'run_options.c',
  'speed.c',
  'text_reader.c',
  'trials.c',
)

format_deps = [dependency('libpng', include_type: 'system'), dependency('zlib')]
driver_arguments = []
driver_packages = ['glib-2.0', 'libpng', 'zlib']

netcdf_dep = dependency('netcdf', required: get_option('netcdf'), include_type: 'system')
if netcdf_dep.found()
  driver_sources += files('netcdf.c')
  format_deps += netcdf_dep
  driver_arguments += '-DSTNC_HAS_NETCDF'
  driver_packages += 'netcdf'
endif

driver_lib = static_library(
  'driver',
  driver_sources,
  c_args: driver_arguments,
  dependencies: [lang_dep, runtime_dep, format_deps],
)
driver_dep = declare_dependency(link_with: driver_lib, dependencies: [bindings_dep, runtime_dep])

# What `stnc build --driver` links a program with: one object, and the system's libraries. The
# object keeps its names to itself, since a module's kernels could have any of them.
entry = 'stnc_program_main'
joined = custom_target(
  input: [driver_lib, bindings_lib, runtime_lib, lang_lib],
  output: 'joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-u', entry, '@INPUT@', '-o', '@OUTPUT@'],
)
driver_object = custom_target(
  input: joined,
  output: 'stnc-driver.o',
  command: [find_program('objcopy'), '--strip-debug', '-G', entry, '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: own_dirs['lib'],
)
driver_libraries = run_command('pkg-config', '--libs', driver_packages, check: true).stdout().split()
driver_libraries += '-fopenmp'
