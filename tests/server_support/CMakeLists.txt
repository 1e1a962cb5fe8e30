file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(loam_test_server_support STATIC ${sources})
target_link_libraries(loam_test_server_support PUBLIC
  loam_server loam_test_archive_writer loam_test_http_server loam_test_real_server GTest::gtest)

# Apart, so that tests of the store alone do not wait for the whole program.
add_library(loam_test_running_server INTERFACE)
target_link_libraries(loam_test_running_server INTERFACE loam_test_server_support)
add_dependencies(loam_test_running_server loam e2e_mirror)
set_source_files_properties(running_server.cc worker_process.cc PROPERTIES COMPILE_DEFINITIONS
  "LOAM_PROGRAM=\"${CMAKE_BINARY_DIR}/loam\";TEST_MIRROR=\"${CMAKE_BINARY_DIR}/tests/e2e/mirror\"")
