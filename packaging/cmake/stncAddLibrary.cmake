# stnc_add_library(<target> <file.stn> [STATIC | SHARED] [FORTRAN] [CUDA] [MPI]
#                  [OPTIONS <stnc option>...])
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

if(CMAKE_CROSSCOMPILING)
  set(_stnc_processor "")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm)")
  set(_stnc_processor "-mcpu=native")
else()
  set(_stnc_processor "-march=native")
endif()
set(STNC_C_FLAGS "-O2 ${_stnc_processor}" CACHE STRING "Flags for the C that stnc generates")

# stnc derives the name from the file's, so it is shown an empty file of that name.
function(_stnc_module_name result source folder)
  get_filename_component(name "${source}" NAME)
  get_target_property(stnc stnc::stnc IMPORTED_LOCATION)
  set(probe "${folder}/probe")
  file(WRITE "${probe}/${name}" "")
  execute_process(COMMAND "${stnc}" emit "${probe}/${name}" -o "${probe}" --depfile "${probe}/rule"
                  COMMAND_ERROR_IS_FATAL ANY)
  file(READ "${probe}/rule" rule)
  file(REMOVE_RECURSE "${probe}")
  string(REGEX MATCH "/([A-Za-z0-9_]+)\\.f90" found "${rule}")
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

function(_stnc_link_mpi target)
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(${target} PUBLIC MPI::MPI_C)
  find_path(STNC_METIS_INCLUDE_DIR metis.h)
  find_library(STNC_METIS_LIBRARY metis)
  if(STNC_METIS_INCLUDE_DIR AND STNC_METIS_LIBRARY)
    target_compile_definitions(${target} PRIVATE STN_METIS)
    target_include_directories(${target} PRIVATE "${STNC_METIS_INCLUDE_DIR}")
    target_link_libraries(${target} PRIVATE "${STNC_METIS_LIBRARY}")
  endif()
endfunction()

function(stnc_add_library target source)
  cmake_parse_arguments(PARSE_ARGV 2 given "FORTRAN;CUDA;MPI" "" "OPTIONS")
  if(NOT "${given_UNPARSED_ARGUMENTS}" MATCHES "^(STATIC|SHARED)?$")
    message(FATAL_ERROR "stnc_add_library does not take: ${given_UNPARSED_ARGUMENTS}")
  endif()
  foreach(language Fortran CUDA)
    string(TOUPPER ${language} word)
    if(given_${word} AND NOT CMAKE_${language}_COMPILER_LOADED)
      message(FATAL_ERROR
        "stnc_add_library(... ${word}) needs ${language} among the project's languages")
    endif()
  endforeach()
  get_filename_component(source "${source}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/stnc/${target}")
  _stnc_module_name(module "${source}" "${folder}")
  set(stem "${folder}/${module}")
  if(given_CUDA)
    set(code "${stem}.cu")
    set(flags -O2 -std=c++20 -Xcompiler=-ffp-contract=off)
    list(APPEND given_OPTIONS --target=cuda)
  else()
    set(code "${stem}.c")
    separate_arguments(flags UNIX_COMMAND "${STNC_C_FLAGS} -ffp-contract=off -fno-math-errno")
  endif()
  if(given_MPI)
    list(APPEND given_OPTIONS --mpi)
  endif()

  add_custom_command(
    OUTPUT "${code}" "${stem}.h" "${stem}.py" "${stem}.f90"
    COMMAND stnc::stnc emit "${source}" -o "${folder}" --depfile "${stem}.d" ${given_OPTIONS}
    DEPENDS "${source}" stnc::stnc
    DEPFILE "${stem}.d"
    VERBATIM)
  set_source_files_properties("${code}" PROPERTIES COMPILE_OPTIONS "${flags}")

  add_library(${target} ${given_UNPARSED_ARGUMENTS} "${code}" "${stem}.h")
  if(given_FORTRAN)
    target_sources(${target} PRIVATE "${stem}.f90")
  endif()
  # The Python module looks for the library beside itself.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME "${module}"
    ARCHIVE_OUTPUT_DIRECTORY "${folder}"
    LIBRARY_OUTPUT_DIRECTORY "${folder}"
    Fortran_MODULE_DIRECTORY "${folder}"
    POSITION_INDEPENDENT_CODE ON
    C_STANDARD 11)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} PRIVATE m $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
  if(given_MPI)
    _stnc_link_mpi(${target})
  endif()
endfunction()

cmake_policy(POP)
