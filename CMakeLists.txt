cmake_minimum_required(VERSION 3.22)
project(loam VERSION 0.1.0 LANGUAGES C CXX)

option(LOAM_TESTS "Build the tests" ON)
option(LOAM_FUZZ "Build the libFuzzer programs" OFF)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/generated.cmake)
include(cmake/layers.cmake)

loam_add_layers()
add_subdirectory(sdk)
add_subdirectory(examples)
add_subdirectory(packaging)

if(LOAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

if(LOAM_FUZZ)
  add_subdirectory(fuzz)
endif()
