# Every build compiles the harnesses. Only `run` asks for the programs, which need clang.
harnesses = {
  'stn': [files('stn.c'), [parser_dep, sema_dep]],
  'npy': [files('npy.c', 'dataset.c'), [driver_dep]],
  'mtx': [files('mtx.c', 'dataset.c'), [driver_dep]],
  'tuning': [files('tuning.c', '../../cli/choices.c', '../../cli/tuning_file.c'), [passes_dep]],
}

foreach name, parts : harnesses
  harness = static_library(name, parts[0], dependencies: parts[1])
  executable(
    name,
    link_whole: harness,
    link_args: ['-fsanitize=fuzzer', name == 'stn' ? ['-Wl,--wrap=g_intern_string'] : []],
    dependencies: parts[1],
    build_by_default: false,
  )
endforeach
