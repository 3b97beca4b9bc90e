cmake_minimum_required(VERSION 3.20)
project(ring LANGUAGES CXX)

find_package(stnc 0.1 REQUIRED)
stnc_add_library(advection advection.stn)

add_executable(ring main.cpp)
target_link_libraries(ring PRIVATE advection)
