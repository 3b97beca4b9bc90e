# All that is installed besides the executable and the driver's object.
top = meson.project_source_root()
data = get_option('datadir')

install_subdir(top / 'stdlib', install_dir: own_dirs['data'])
install_subdir(top / 'samples', install_dir: own_dirs['data'])
install_subdir(top / 'editors/vscode', install_dir: own_dirs['data'])
install_subdir(top / 'editors/vim', strip_directory: true, install_dir: data / 'vim/vimfiles')
install_data('completion.bash', rename: 'stnc', install_dir: data / 'bash-completion/completions')

# The README, the manual and the samples link to one another, so each lies where the others expect.
install_data(top / 'README.md', install_dir: data / 'doc/stnc')
install_subdir(top / 'docs', install_dir: data / 'doc/stnc')
install_symlink('samples', pointing_to: '../../stnc/samples', install_dir: data / 'doc/stnc')
install_symlink('docs', pointing_to: '../doc/stnc/docs', install_dir: own_dirs['data'])

# The page is made from --help, so the two cannot differ.
help2man = find_program('help2man', required: get_option('man'))
if help2man.found()
  custom_target(
    input: 'stnc.h2m',
    output: 'stnc.1',
    command: [help2man, '--no-info', '--locale=C.UTF-8', '--include', '@INPUT@', stnc],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif

cmake_dir = data / 'cmake/stnc'
package_to_bin = run_command(
  relative_path,
  get_option('prefix') / cmake_dir,
  get_option('prefix') / get_option('bindir'),
  check: true,
)
foreach name : ['stncConfig.cmake', 'stncConfigVersion.cmake']
  configure_file(
    input: 'cmake' / name + '.in',
    output: name,
    configuration: {'VERSION': meson.project_version(), 'TO_BIN': package_to_bin.stdout().strip()},
    format: 'cmake@',
    install_dir: cmake_dir,
  )
endforeach
install_data('cmake/stncAddLibrary.cmake', install_dir: cmake_dir)
