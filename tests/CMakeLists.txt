find_package(GTest REQUIRED)

# Optimising tests would double the build time and find nothing more.
add_compile_options(-O0)

# Builds the current folder as the GoogleTest program `NAME_test`.
#   loam_test(NAME [USES folder...] [LINKS external...])
function(loam_test name)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  list(TRANSFORM ARG_USES PREPEND loam_)
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${CMAKE_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${ARG_USES} ${ARG_LINKS} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
