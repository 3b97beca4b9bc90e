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
  'results.c',
  'run.c',
  'text_reader.c',
  'trials.c',
)

# Usage messages come from bindings/describe.c, so a program that links this links bindings_dep too.
driver_dep = declare_dependency(
  link_with: static_library('driver', driver_sources, dependencies: [lang_dep, runtime_dep]),
  dependencies: [lang_dep, runtime_dep],
)
