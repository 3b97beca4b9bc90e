cmake_minimum_required(VERSION 3.20)
project(seiche LANGUAGES Fortran)

find_package(stnc 0.1 REQUIRED)
find_package(MPI REQUIRED COMPONENTS Fortran)
stnc_add_library(basin basin.stn FORTRAN MPI)

add_executable(seiche main.f90)
target_link_libraries(seiche PRIVATE basin MPI::MPI_Fortran)
