cmake_minimum_required(VERSION 3.20)
project(drum LANGUAGES Fortran)

find_package(stnc 0.1 REQUIRED)
stnc_add_library(wave wave.stn FORTRAN)

add_executable(drum main.f90)
target_link_libraries(drum PRIVATE wave)
