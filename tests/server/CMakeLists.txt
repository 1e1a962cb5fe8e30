loam_test(server USES test_server_support)
target_compile_definitions(server_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
