driver_sources = files(
  'array.c',
  'driver.c',
  'fault.c',
  'format.c',
  'inputs.c',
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
  'results.c',
  'run.c',
  'text_reader.c',
  'trials.c',
)

format_deps = [dependency('libpng', include_type: 'system'), dependency('zlib')]
driver_arguments = []

netcdf_dep = dependency('netcdf', required: get_option('netcdf'), include_type: 'system')
if netcdf_dep.found()
  driver_sources += files('netcdf.c')
  format_deps += netcdf_dep
  driver_arguments += '-DSTNC_HAS_NETCDF'
endif

# Usage messages come from bindings/describe.c, so a program that links this links bindings_dep too.
driver_dep = declare_dependency(
  link_with: static_library(
    'driver',
    driver_sources,
    c_args: driver_arguments,
    dependencies: [lang_dep, runtime_dep, format_deps],
  ),
  dependencies: [lang_dep, runtime_dep],
)
